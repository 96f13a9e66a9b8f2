"""Building an index from Wikipedia dumps."""
