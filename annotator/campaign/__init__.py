"""Running volunteers: joining, practice and tests, who gets which text, and following their progress."""
