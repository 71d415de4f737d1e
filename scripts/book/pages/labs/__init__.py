"""A lab, as a page and as a notebook."""
