"""Authors' slips stop the build, all at once and by line. Correct pages never do."""

import json

from bs4 import BeautifulSoup

VALUE = "value demo/first count"
QUIZ = "```quiz\n? Which?\n{}\n```"
# What follows "# Title" and a blank line; the line at fault, counted from there; the remedy.
SLIPS = [
    ("It is {{ Value demo/first count }}.", 1, "in lower case"),
    (f"It is {{ {VALUE} }}.", 1, "write a directive"),
    (f"It is {{{{ {VALUE} }}.", 1, "write a directive"),
    (f"It is {{{{{{ {VALUE} }}}}}}.", 1, "write a directive"),
    ("It is {{ value: demo/first count }}.", 1, "write a directive"),
    ("{% result demo/first %}", 1, "write a directive"),
    ("It is {{ demo/first count }}.", 1, "write a directive"),
    ("It is {{ value demo/first\ncount }}.", 1, "on one line"),
    ("{{ listing demo\\hello }}", 1, "nearest is 'demo/hello'"),
    ("It is {{ value demo/first cuont }}.", 1, "nearest is 'count'"),
    (f"The `add takes {{{{ {VALUE} }}}}, like `mul`.", 1, "backtick has no partner"),
    (f"![It is {{{{ {VALUE} }}}}](assets/favicon.svg)", 1, "plain text"),
    ("Run:\n\n    {{ listing demo/hello }}", 3, "indent a block"),
    ("1. Run:\n\n   {{ listing demo/hello }}\n\n2. Look.", 3, "indent a block"),
    (f"It is {{{{ {VALUE} }}}}}}.", 1, "write a directive"),
    (f"It is {{{{{{ {VALUE} }}}}.", 1, "write a directive"),
    (f"Text.\n\n    It is {{{{ {VALUE} }}}}.", 3, "is code"),
    (f"- Text.\n\n        It is {{{{ {VALUE} }}}}.", 3, "is code"),
    ("- Text.\n- {{ claim demo/first few }}", 2, "after its sentence"),
    ("1. {{ claim demo/first few }}", 1, "after its sentence"),
    ("> {{ claim demo/first few }}", 1, "after its sentence"),
    ("```quiz\n```", 1, "no question"),
    ("```quiz\n?\n- A\n+ B\n= So.\n```", 1, "with text"),
    ("It is $a & b$.", 1, "cannot set"),
    ("{{ claim demo/first few }}", 1, "after its sentence"),
    (QUIZ.format("- {{ result demo/first }}\n+ B\n= So."), 1, "only values and claims"),
    (QUIZ.format("- A\n+\n= So."), 1, "lines with text"),
    (QUIZ.format("- A\n+ B\n= So.\n= And so."), 1, "one = line"),
    ("```Quiz\n? Which?\n```", 1, "exactly `quiz`"),
    ("```py\n1\n```", 1, "exactly `python`"),
    ('```python title="a.py"\n1\n```', 1, "exactly `python`"),
    ("```pyhton\n1\n```", 1, "unknown language"),
    ("> ```python\n> 1\n> ```", 1, "in a quotation"),
    ("Good.[^a]\n\nBad.[^b]\n\n[^a]: A source.", 3, "footnote is not defined"),
    ("One.[^a]\n\n[^a]: First.\n[^a]: Second.", 4, "defined twice"),
    ("Text.\n\n[^a]: Uncited.", 3, "nothing cites"),
    ("Good: $a \\cdot b$.\n\nBad: $N \\cdot t in all.", 3, "between two $"),
    ("So\n$$\nT = 1\n$$\nthen.", 2, "blank line"),
    ("It costs $5-$10.", 1, "price"),
    ("It is \\(x\\).", 1, "between $ signs"),
    ("Text.\n\nIt is $\\frac{a}$.", 3, "lacks a part"),
    ('??? success "Answer"\nIt is 42.', 1, "box is empty"),
    ('!!! tip "Rule"\nBatch them.', 1, "box is empty"),
    ("!!! tip Rule of thumb\n    Batch them.", 1, "double quotes"),
    ('!! tip "Rule"\n    Batch them.', 1, "a box starts"),
    ("Costs:\n| a | b |\n|---|---|\n| 1 | 2 |", 3, "blank line above"),
    ("| a | b |\n|---|---|\n| norm | $|x|$ |", 3, "more cells"),
    ("## A {#a}\n\n## B {#a}", 3, "defined twice"),
    ("## A {#a}\n\n## B {#ab} and more", 3, "ends its heading"),
    ("## A\u00a0{#a}", 1, "ordinary space"),
    ("## A {#a", 1, "in braces"),
    ("See [this][that].", 1, "reference is not defined"),
    ("Text.\n\nSee [this](index.md#gone).", 3, "no heading #gone"),
    ("Text.\n\nSee [this](gone.md).", 3, "not found"),
    ("Before. <!-- unclosed ->\n\nAfter.", 1, "never closed"),
    ("Save it as <name>.py.", 1, "read as HTML"),
    ("Wrap it in a <pre> tag.", 1, "read as HTML"),
    ("<<<<<<< HEAD\nOurs.\n=======\nTheirs.\n>>>>>>> main", 1, "merge conflict"),
]
WHOLE_PAGES = [
    ("\n---\norder: 9\n---\n\n# T\n", "starts with --- on line 1"),
    ("---\norder: 9\n\n# T\n", "ends with ---"),
    ("---\ndownlaod: true\n---\n# T\n", "nearest is 'download'"),
    ('---\ndownload: "false"\n---\n# T\n', "true or false"),
    ("---\ndate: 2026-13-01\n---\n# T\n", "not YAML"),
    ("---\ndownload: true\n---\n\nText.\n", "has no title"),
    ("", "has no title"),
    (f"# It is {{{{ {VALUE} }}}}\n", "title is plain text"),
    ("# The cost of $x^2$\n", "title is plain text"),
]
MISNAMED = {
    "a/README.md": "index.md",
    "templates/a.md": "rename",
    "a.markdown": "a.md",
    "b.MD": "b.md",
}
CORRECT = (
    "--- \norder: 9\ndownload: true\n--- \n"
    + r"""
# A `correct` page

A GPU costs $2 an hour and a CPU $1, or \$5-\$10. In C:\Users, a < b and c > d. What?? Yes!!
Write `{{ Value }}`, `<name>`, `[^x]` and ``a ` b``, or \`, or <kbd>Ctrl</kbd>,<br> or `a
b`. See <https://example.org>, [this][that] and x[0][1]. <!-- {{ not $a directive -->
It is $x^{{2}} \cdot \frac{a}{b}$ for {a, b} and {.5, 1}, ($4d$) and ($3d$).[^a]
{{ claim demo/first few }}

$$
\left\{ {a} \over {b} \right\}
$$

| a | b |
|---|:-:|
| `x | y` | $\vert x \vert$ \| z |

1. Run:

    {{ listing demo/hello }}

??? success "Answer"
<TAB>{{ listing demo/hello }}

!!! tip inline end "Aside"
    Text.

!!! note "A title alone"

```cpp
int a[2][2] = {{1, 2}, {3, 4}};
```

[that]: index.md
[^a]: A source.
""".replace("<TAB>", "\t")
)


def test_every_slip_is_reported_in_one_build_with_its_line(small, run):
    run("measure", "--save", "mine")
    expected = {f"docs/en/{name}": remedy for name, remedy in MISNAMED.items()}
    for name in MISNAMED:
        small.write_page(name, "# T\n")
    for number, (text, line, remedy) in enumerate(SLIPS):
        small.write_page(f"slip{number}.md", f"# Title\n\n{text}\n")
        expected[f"docs/en/slip{number}.md, line {line + 2}"] = remedy
    for number, (text, remedy) in enumerate(WHOLE_PAGES):
        small.write_page(f"page{number}.md", text)
        expected[f"docs/en/page{number}.md, line 1"] = remedy
    small.write_page("labs/1-a.md", "# L\n\nSee [this](../index.md#gone).\n")
    expected["docs/en/labs/1-a.md, line 3"] = "no heading #gone"
    printed = run("build", "--machine", "mine", status=1)
    reported = dict(
        line.split(": ", 1) for line in printed.splitlines() if line.startswith("docs/")
    )
    assert {
        p: reported.get(p) for p, r in expected.items() if r not in reported.get(p, "")
    } == {}
    assert "docs/vi/slip0.md, line 3" in reported
    assert "Traceback" not in printed
    assert not list(small.root.glob("*site*"))


def test_a_slip_in_the_source_costs_no_measuring(small, run):
    small.write_page("index.md", "# T\n\n{{ result demo/frist }}\n")
    assert "measured" not in run("build", status=1)


def test_a_correct_page_builds_and_stray_files_are_left_out(small, run):
    small.write_page("correct.md", CORRECT)
    for name in [
        "index.md~",
        "index.md.orig",
        ".ipynb_checkpoints/a.md",
        "labs/Untitled.ipynb",
    ]:
        small.write(f"docs/en/{name}", "# Stray\n")
    run("build")
    page = BeautifulSoup(small.html("en/correct/"), "html.parser").article
    assert "costs $2 an hour and a CPU $1, or $5-$10" in page.text
    assert len(page.select("li samp, details samp")) == 2
    assert page.select("a.md-button[download]")
    contents = json.loads((small.site / "en/contents.json").read_text("utf-8"))
    assert [item["url"] for item in contents["items"]] == ["", "correct/"]
    assert not [
        p for p in small.site.rglob("*") if p.is_file() and p.read_bytes() == b"# Stray\n"
    ]
