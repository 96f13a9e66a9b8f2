"""The weighted vote."""
