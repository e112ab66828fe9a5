"""Turns a checkpoint into an ONNX bundle that agrees with torch."""
