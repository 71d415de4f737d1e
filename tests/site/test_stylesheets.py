"""Material's stylesheets keep whatever a page or a script could need, and little else."""

import pytest

from book.files import read_text, write_file
from book.site.stylesheets import trim_stylesheets

SITE = {
    "index.html": '<body dir="ltr" data-md-color-scheme="slate"><p class="a b">unused</p>',
    "en/index.html": '<p class="english" style="color: var(--inline)">',
    "assets/scripts/page.js": 'p.classList.add("added", `made--${n}`); p.dir === "rtl";',
    "assets/styles/book.css": "p { color: var(--own); }",
    "by-machine/h100/page.js": r"""offer("<p class=\"offered\">unused</p>");""",
}


@pytest.mark.parametrize(
    ("sheet", "kept"),
    [
        ("p,.a.b>.english,.added,.made--x,.offered{top:0}", None),
        (".a:not(.unused,.other),.a:is(.b,.unused),[href$='.unused,']{top:0}", None),
        ('.a:after{content:"};.unused{";mask:url(data:a;b)}', None),
        ("@keyframes k{0%,33.5%{top:0}to{top:1px}}", None),
        (".unused,.a,.a .unused{top:0}", ".a{top:0}"),
        (
            "@media (width>1.5em){.unused{top:0}}@media print{.a{top:0}}",
            "@media print{.a{top:0}}",
        ),
        ("[dir=rtl] .a,[dir=ltr] .a{top:0}", "[dir=ltr] .a{top:0}"),
        (
            "[data-md-color-scheme=slate],[data-md-x=red]{top:0}",
            "[data-md-color-scheme=slate]{top:0}",
        ),
        (
            "p{--own:1;--inline:2;--icon:3;--read:4;top:var(--read)}.unused{top:var(--icon)}",
            "p{--own:1;--inline:2;--read:4;top:var(--read)}",
        ),
    ],
)
def test_only_what_nothing_can_use_goes(tmp_path, sheet, kept):
    sheets = [f"{edition}assets/stylesheets/main.1.min.css" for edition in ("", "en/")]
    for name, content in (SITE | dict.fromkeys(sheets, sheet)).items():
        write_file(tmp_path / name, content)
    trim_stylesheets(tmp_path)
    assert [read_text(tmp_path / name) for name in sheets] == [kept or sheet] * 2
