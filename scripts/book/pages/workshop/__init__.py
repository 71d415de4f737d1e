"""The workshop on the site: its editors, its downloads, and the Python that a page runs."""
