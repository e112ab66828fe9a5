"""Trains GCN-SeA, the network of bundle format 1."""
