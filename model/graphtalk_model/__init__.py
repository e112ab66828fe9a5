"""Training and evaluation, offline, with torch."""
