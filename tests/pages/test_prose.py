import unicodedata

import pytest

import prose_checks as checks
from book.pages.source.glossary import GLOSSARY, read_glossary
from book.pages.source.page import Page, page_names
from book.project import LANGUAGES, Project
from support import ROOT

PROJECT = Project(ROOT)
NAMES = page_names(PROJECT)


@pytest.mark.parametrize("name", NAMES)
def test_both_languages_share_their_structure(name):
    assert checks.differences(*(Page.read(PROJECT, lang, name) for lang in LANGUAGES)) == []


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", NAMES)
def test_page_keeps_the_rules(name, lang):
    page = Page.read(PROJECT, lang, name)
    faults = checks.heading_faults(page) + checks.untestable_fences(page)
    faults += checks.vietnamese_faults((ROOT / page.file).read_text("utf-8"))
    if not name.startswith("manual/"):  # its figures are the build's, each with its method
        faults += checks.typed_figures(page)
    if lang == "vi" and name != GLOSSARY:
        faults += checks.misreadings(page) + checks.missing_glosses(page)
    assert not faults, "\n".join(faults)


def test_the_glossary_has_the_vietnamese_that_the_pages_use():
    pages = {name: Page.read(PROJECT, "vi", name) for name in NAMES}
    assert checks.unused_terms(read_glossary(pages), pages.values()) == []


@pytest.mark.parametrize(
    "path",
    [*sorted(ROOT.glob("snippets/*/*.py")), *sorted(ROOT.glob("scripts/book/**/*words.py"))],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_vietnamese_labels(path):
    assert checks.vietnamese_faults(path.read_text("utf-8")) == []


def page(text):
    return Page("en", "bad.md", text)


GOOD = "# T\n\n## A {#a}\n\n[x](b.md) {{ value a/b c }}\n\n"
GOOD += "{{ result a/b }}\n\n```python\nx = 1\n```\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## A", "### A"),
        ("{#a}", "{#b}"),
        ("b.md", "c.md"),
        ("a/b c", "a/b d"),
        ("{{ result a/b }}", ""),
        ("x = 1", "x = 2"),
    ],
)
def test_a_difference_between_languages_is_caught(old, new):
    assert checks.differences(page(GOOD), page(GOOD.replace("[x]", "[y]"))) == []
    assert checks.differences(page(GOOD), page(GOOD.replace(old, new)))


@pytest.mark.parametrize(
    "text",
    [
        "Ta Đào Tạo mô hình.",
        "mạng thần kinh",
        "Hàm nhận một vật thế chỗ.",
        "Nó dẫn trước hai bậc độ lớn.",
        "Tốc độ chỉ là ưu tiên.",
        "điểm hòa vốn",
        "tích lũy",
        unicodedata.normalize("NFD", "điều phối"),
    ],
)
def test_bad_vietnamese_is_caught(text):
    assert checks.vietnamese_faults(text)


def test_good_vietnamese_passes():
    assert checks.vietnamese_faults("Hoàn vốn, hoà, thuỷ, quý, toán, khoẻ, túi.") == []


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("Nó lâu gấp 44.2×.", "| lâu gấp 44.2× |"),
        ("Nó lâu gấp {{ value a/b c }} lần.", "Có {{ value a/b c }} lần, gấp $n$ lần."),
        ("Nó gấp {{ value a/b c }} lượt xuôi.", "Nó gấp {{ value a/b c }} so với lượt xuôi."),
        ("Mỗi lần nạp đều tốn.", "Mỗi lần nạp kernel, mỗi lần nạp mô hình đều tốn."),
        ("Đáp số là 10.125 ms.", "Số 1.001 (tức 1 + 1/1000), 0.001, 3.9452 và `1.001`."),
        ("Sau 134,000 ảnh.", "Sau 134\u00a0000 ảnh, hình dạng (256, 128)."),
        ("Các tensors nhỏ.", "Các tensor sau."),
    ],
)
def test_a_misreading_is_caught(bad, good):
    assert len(checks.misreadings(page(bad))) == 1
    assert checks.misreadings(page(good)) == []


def test_a_missing_gloss_is_caught():
    assert checks.missing_glosses(page("Tiến trình con đọc ảnh."))
    assert not checks.missing_glosses(page("**Tiến trình con** (worker), rồi tiến trình con."))


def test_a_glossary_term_that_its_page_lacks_is_caught():
    table = "| a | b | c | d |\n|---|---|---|---|\n| hợp nhất | fusion | x | [y](bad.md#a) |\n"
    terms = read_glossary({GLOSSARY: Page("vi", GLOSSARY, table)})
    assert checks.unused_terms(terms, [page("Ta gộp các phép.")])
    assert not checks.unused_terms(terms, [page("Hợp nhất các phép.")])


@pytest.mark.parametrize(
    "text",
    [
        "A call takes 3 µs.",
        "It took 2\u00a0s here.",
        "Compiling is 7.5× faster.",
        "It is 3 times faster.",
        "| copy | 40 GB/s |",
        "It reaches 1450 images/s.",
        "Bản biên dịch nhanh hơn 3 lần.",
        "Mất 12 giây.",
        "Cited elsewhere.[^a] But this takes 5 ms.",
        '!!! tip "Rule"\n    A launch costs 5 µs.',
        '!!! question "Problem"\n    Fine.\n\nIt takes 5 ms.',
    ],
)
def test_a_typed_figure_is_caught(text):
    assert checks.typed_figures(page(text))


@pytest.mark.parametrize(
    "text",
    [
        "A launch takes 5 µs.[^a] That is long.",
        "A call takes {{ value a/b c }}.",
        "A 28×28 image, and 2 × 3 matrices, in the 1990s.",
        '!!! question "Problem"\n    A kernel takes 5 µs.',
    ],
)
def test_a_sourced_figure_passes(text):
    assert checks.typed_figures(page(text)) == []


def test_bad_headings_and_fences_are_caught():
    assert len(checks.heading_faults(page("# T\n## A\n## B {#b}\n## C {#b}"))) == 2
    assert (
        len(checks.untestable_fences(page('```py\n```\n```python title="x"\n```\n```sh\n```')))
        == 3
    )
