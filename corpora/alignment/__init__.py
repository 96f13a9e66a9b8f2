"""Which sentences translate each other."""
