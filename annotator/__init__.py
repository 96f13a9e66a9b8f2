"""Assignments, the editor, agreement, voting and curation."""
