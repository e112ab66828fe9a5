"""Assistants that answer from a table."""
