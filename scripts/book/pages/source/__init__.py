"""Read a page's source, and find its slips."""
