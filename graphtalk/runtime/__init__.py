"""Bundles, ONNX sessions and devices."""
