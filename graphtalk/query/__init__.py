"""Filters and orders, and running them on a table."""
