"""Reads a message, with the state and the tables, into commands."""
