"""Scores a simulator."""
