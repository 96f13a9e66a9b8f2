"""Agreement between annotators, for recognition and for linking. docs/agreement.md defines each figure."""
