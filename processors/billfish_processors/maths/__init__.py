"""Small algebra and statistics that kernels share."""
