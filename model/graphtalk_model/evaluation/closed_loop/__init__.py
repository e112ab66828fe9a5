"""Closed-loop evaluation: a simulated user talks to the real turn loop, and a judge reads the answers.

It uses neither the assistant's linker nor its training targets, so that a fault in those cannot hide itself.
"""
