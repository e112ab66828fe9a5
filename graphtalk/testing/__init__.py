"""Scripted conversations, which `graphtalk test` plays and checks."""
