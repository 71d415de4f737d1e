import json
import unicodedata

import pytest
import torch

from book.site.search_errors import ERRORS

HITS = ".md-search-result__item"
PAGES = "all => all.map((a) => a.origin + a.pathname)"
A_MARK_IS_IN_SIGHT = """[...document.querySelectorAll("mark.found")]
    .map((mark) => mark.getBoundingClientRect())
    .some(({ top, bottom }) => top > 0 && bottom < innerHeight)"""


def search(page, query):
    """The page of each hit, best first."""
    page.fill(".md-search__input", "")
    page.wait_for_selector(HITS, state="detached")
    page.fill(".md-search__input", query)
    page.wait_for_selector(HITS)
    return page.locator(f"{HITS} > a:first-child").evaluate_all(PAGES)


def test_accents_case_and_composition_do_not_matter(visit, address):
    page = visit("chapter/01-purpose/")
    spellings = [
        "điều phối",
        "dieu phoi",
        "ĐIỀU PHỐI",
        unicodedata.normalize("NFD", "điều phối"),
    ]
    for query in spellings:
        assert f"{address}chapter/04-execution/eager/" in search(page, query)[:3], query
    assert search(page, "hòa vốn") == search(page, "hoà vốn")


def test_accents_that_are_typed_decide_between_words(visit):
    page = visit("")
    for word in ("băng", "bảng"):
        search(page, word)
        assert page.locator(f"{HITS} mark").first.inner_text().lower() == word


@pytest.mark.parametrize("edition", ["", "en/"])
def test_api_names_are_found_in_the_readers_language(visit, address, html_of, edition):
    page = visit(edition)
    for name in ("zero_grad", "torch.compile", "nn.Module", "DataLoader", "state_dict()"):
        paths = [hit.removeprefix(address) for hit in search(page, name)]
        assert all(path.startswith("en/") == bool(edition) for path in paths)
        assert all(name.strip("()") in html_of[path] for path in paths[:3]), name


@pytest.mark.parametrize(
    "term, section",
    [
        ("dispatch tax", "chapter/04-execution/"),
        ("graph break", "chapter/04-execution/"),
        ("automatic differentiation", "chapter/05-differentiation/"),
        ("strides", "chapter/06-abstraction/"),
    ],
)
def test_an_english_term_finds_the_vietnamese_page(visit, address, term, section):
    assert any(hit.startswith(address + section) for hit in search(visit(""), term)[:3])


TAUGHT_IN = {
    "en/": {
        "autodiff": "chapter/05-differentiation/",
        "batch norm": ("chapter/07-nn-module/", "primer/"),
        "recompile": "chapter/04-execution/",
        "OOM": ("chapter/05-differentiation/", "your-model/", "chapter/13-summary/"),
        "DDP": ("chapter/06-abstraction/distribution/", "your-model/"),
        "AMP": ("chapter/05-differentiation/precision/", "primer/devices/"),
        "quantization": "chapter/06-abstraction/dtypes/",
    },
    "": {
        "autodiff": "chapter/05-differentiation/",
        "DDP": ("chapter/06-abstraction/distribution/", "your-model/"),
        "gradient checkpointing": "chapter/05-differentiation/",
        "doorbell": "chapter/",
    },
}


IN_BOTH = {
    "torch.nn.Module": ("chapter/07-nn-module/", "primer/modules/"),
    "torch.utils.data.DataLoader": "primer/training-loop/",
    "torch.utils.checkpoint.checkpoint": "chapter/05-differentiation/memory-wave/",
    "data loader": "primer/training-loop/",
    "allreduce": "chapter/06-abstraction/distribution/",
    "micro-batch": "chapter/06-abstraction/devices/",
    "cuda graphs": "chapter/04-execution/eager/",
    "fsdp": "chapter/06-abstraction/distribution/",
    "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total "
    "capacity of 14.56 GiB of which 1.20 GiB is free.": "your-model/3-out-of-memory/",
}


@pytest.mark.parametrize("edition", TAUGHT_IN)
def test_the_page_that_teaches_a_topic_comes_first(visit, address, edition):
    page, taught_in = visit(edition), TAUGHT_IN[edition] | IN_BOTH
    paths = {q: search(page, q)[0].removeprefix(address + edition) for q in taught_in}
    assert {q: p for q, p in paths.items() if not p.startswith(taught_in[q])} == {}


def test_an_abbreviation_and_an_everyday_word_are_kept_apart(visit, address):
    page = visit("en/")
    for query, unwanted in [
        ("FSDP", "zero"),
        ("ZeRO", "zero"),
        ("zero", "FSDP"),
        ("AD", "add"),
    ]:
        search(page, query)
        assert unwanted not in page.locator(f"{HITS} mark").all_text_contents(), query


def test_a_pasted_error_leads_to_its_lesson(visit, address):
    x = torch.ones(2, 3, requires_grad=True)
    loss = x.exp().sum()
    loss.backward()
    page = visit("")
    for mistake, lesson in [
        (lambda: x @ x, "primer/tensors/"),
        (lambda: x + x.T, "primer/tensors/"),
        (lambda: x @ x.T.double(), "primer/tensors/"),
        (lambda: x.T.view(6), "primer/tensors/"),
        (lambda: x.detach().sum().backward(), "primer/autograd/"),
        (loss.backward, "chapter/05-differentiation/controls/"),
        (x.numpy, "chapter/05-differentiation/controls/"),
        (lambda: x.exp().add_(1).sum().backward(), "chapter/05-differentiation/graph/"),
        (lambda: torch.nn.Linear(1, 1).load_state_dict({}), "chapter/07-nn-module/"),
    ]:
        with pytest.raises(RuntimeError) as raised:
            mistake()
        pasted = f'File "train.py", line 12, in <module> {raised.exconly()}'
        assert search(page, pasted)[0] == address + lesson, pasted


def test_every_known_error_leads_to_a_section_that_exists(site):
    index = json.loads((site / "search/search_index.json").read_text("utf-8"))
    assert set(ERRORS) <= {entry["location"] for entry in index["docs"]}


@pytest.mark.parametrize(
    ("edition", "pairs"),
    [
        ("en/", "behavior=behaviour optimizer=optimiser modeled=modelled center=centre"),
        ("", "kĩ thuật=kỹ thuật,xử lí=xử lý,tỉ lệ=tỷ lệ,tích lũy=tích luỹ,qui tắc=quy tắc"),
    ],
)
def test_spellings_of_one_word_find_the_same_pages(visit, edition, pairs):
    page = visit(edition)
    for pair in pairs.split(" " if edition else ","):
        one, other = (search(page, query) for query in pair.split("="))
        assert one[0] == other[0], pair


@pytest.mark.parametrize(
    ("edition", "query", "word"),
    [("", "dieu phoi", "điều phối"), ("en/", "behavior", "behaviour")],
)
def test_the_words_found_are_marked_on_arrival(visit, edition, query, word):
    page = visit(edition)
    search(page, query)
    page.keyboard.press("Enter")
    page.wait_for_url("**/*h=*")
    page.wait_for_function(A_MARK_IS_IN_SIGHT)
    assert {text.lower() for text in page.locator("mark.found").all_text_contents()} == {word}


def test_keyboard_alone_reaches_a_hit(visit):
    page = visit("")
    page.keyboard.press("/")
    page.keyboard.type("dieu phoi")
    page.wait_for_selector(f"{HITS} mark:text-is('phối')", state="attached")
    page.keyboard.press("ArrowDown")
    target = page.evaluate("document.activeElement.href")
    page.keyboard.press("Enter")
    page.wait_for_url(target)


def test_search_on_a_phone(visit, phone):
    page = visit("", **phone)
    page.tap("header > nav > [for=__search]")
    page.keyboard.insert_text("tensor")  # as a phone's keyboard does: with no key events
    hit = page.locator(f"{HITS} a").first
    target = hit.get_attribute("href")
    hit.tap()
    page.wait_for_url(target)


def test_a_word_that_no_page_has_is_named(visit):
    page = visit("en/")
    search(page, "dispatch tax <i>qqq</i>")
    assert page.locator(f"{HITS} del").first.text_content() == "<i>qqq</i>"


def test_odd_queries_find_nothing_and_break_nothing(visit):
    page = visit("en/")
    for query in ("qqqzzz", "(((*", "<b>qqq</b>", "\u0301"):
        search(page, "tensor")
        page.fill(".md-search__input", query)
        page.wait_for_selector(".md-search-result__meta:text('No matching documents')")


def test_index_leaves_out_folded_scripts_and_provenance(site):
    text = (site / "en/search/search_index.json").read_text("utf-8")
    entries = [e for e in json.loads(text)["docs"] if not e["location"].startswith("manual/")]
    everything = " ".join(entry["text"] + entry["code"] for entry in entries)
    assert "loss.backward()" in everything
    for left_out in ("def format_number", "· raw data", "✓ holds on"):
        assert left_out not in everything
