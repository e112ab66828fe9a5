"""The reader's network."""
