"""The workshop: a small framework, the tasks cut from it, and what checks the reader's code.

This folder goes to the reader as it is, so it needs only NumPy and imports nothing of the book.
"""
