"""A small dialogue state tracker, to measure what simulated dialogues are worth as training data."""
