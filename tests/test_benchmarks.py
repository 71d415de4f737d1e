"""The benchmarks run by hand, so what they stand on is tested here."""

from benchmarks.larger_book import make_larger_book
from book.pages.source.page import page_names
from book.project import Project
from book.records.published import json_files
from book.snippets.index import index_snippets
from book.snippets.programs import whole_program
from support import ROOT


def test_every_copy_in_the_larger_book_is_a_program_with_its_records(tmp_path):
    book, larger = Project(ROOT), Project(tmp_path)
    make_larger_book(book, tmp_path, copies=2)
    index = index_snippets(larger)
    assert len(index.ids) == 2 * len(index_snippets(book).ids)
    assert len(page_names(larger)) == 2 * len(page_names(book))
    for name in index.ids:
        snippet = index[name]
        compile(whole_program(snippet), name, "exec")
    assert len(json_files(larger.records)) == 2 * sum(
        f"{path.parent.name}/{path.stem}" in index.ids for path in json_files(book.records)
    )
