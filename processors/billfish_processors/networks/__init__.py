"""Networks over lists of varying length, whose layout is written once for torch and for ONNX."""
