"""Trains G-DuHA and its baselines."""
