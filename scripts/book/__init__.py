"""Builds the book: snippets to records, records to results, results to a site."""

from book.explain import explain

__all__ = ["explain"]
