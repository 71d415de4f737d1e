"""Step 5. Expand pages and labs with those results, in the words of each language."""
