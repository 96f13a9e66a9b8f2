"""Aligns the sentences of parallel texts."""
