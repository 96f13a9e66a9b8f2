"""Corpora, their texts and layers, and the formats that they come in and go out in."""
