"""The answers: totals, remedies, the largest batch, and how far to trust them."""
