"""Runs an exported assistant over a corpus, and scores what it says."""
