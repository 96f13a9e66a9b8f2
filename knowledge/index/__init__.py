"""A knowledge base as one read-only file: its format, writing and search."""
