import pytest

from book.pages.source.claim_sentences import claim_sentences, sentences_of
from book.pages.source.page import Page
from book.project import LANGUAGES, Project
from support import ROOT


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("One. Two is 1.5 or so. @ Three.", "Two is 1.5 or so."),
        ("One.[^a] It is [far](b.md#c) off.[^b]@ Three.", "It is far off."),
        (
            "One. The loss falls @ while the other stays. Three.",
            "The loss falls while the other stays.",
        ),
        ("One. {{ claim x/y z }} Two, `a. b` and $c. d$. @", "Two, `a. b` and $c. d$."),
        ("**`torch.compile` may lose.** @ It does.", "`torch.compile` may lose."),
        ("    - It takes {{ value a/b t }}. @", "It takes {{ value a/b t }}."),
        ("| It is faster. | @ |", "It is faster."),
        ("One. Two.\n\n@", "Two."),
    ],
)
def test_a_claim_belongs_to_the_sentence_that_it_ends_or_interrupts(text, sentence):
    page = Page("en", "a.md", "# T\n\n## H {#h}\n\n" + text.replace("@", "{{ claim a/b c }}"))
    *_, found = sentences_of(page)
    assert (found.name, found.heading, found.markdown) == ("c", "H", sentence)


def test_both_editions_list_the_same_claims_as_whole_sentences():
    vi, en = (claim_sentences(Project(ROOT), lang) for lang in LANGUAGES)
    places = [{(s.snippet_id, s.name, s.page.name) for s in found} for found in (vi, en)]
    assert places[0] == places[1] and len(en) > 100
    assert [s.markdown for s in vi + en if len(s.markdown.split()) < 2] == []
