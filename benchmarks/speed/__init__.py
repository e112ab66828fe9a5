"""Measures the service beside its peers, in one run: python -m benchmarks.speed."""
