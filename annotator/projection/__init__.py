"""Carries one language's mentions into the others."""
