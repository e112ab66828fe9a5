"""The tables that a worker serves."""
