"""Finds where a mention stands in a translation."""
