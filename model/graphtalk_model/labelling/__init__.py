"""Labelled messages for the reader, and the public corpora mapped to them."""
