"""Multivariate analysis: weightfiles, their evaluation and their training."""

import os

# onnxruntime's wheels report to Microsoft and store a device identifier, unless this is set
# before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
