"""Step 7. Print a built site."""
