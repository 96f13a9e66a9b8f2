"""Disputes: showing them, settling them, discussing them and putting them to a second vote."""
