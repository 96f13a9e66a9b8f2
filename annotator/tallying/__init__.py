"""Running the vote, and writing its result to the gold around whatever curators have decided."""
