"""Ensembles of decision trees: their arrays, their ONNX form and their fast evaluation."""
