"""G-DuHA (Lai et al. 2019) and its baselines: models that write whole dialogues from goals."""
