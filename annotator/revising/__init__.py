"""Changing a text under the work that has been done on it."""
