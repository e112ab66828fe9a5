"""Turns dialogues into what the model is to write in each pass."""
