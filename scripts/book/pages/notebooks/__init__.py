"""A notebook in docs/ is a page: run it, and show its cells with their outputs."""
