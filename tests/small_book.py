"""A book of one page and a few snippets, for testing the build itself."""

import shutil
from dataclasses import replace

from book.project import LANGUAGES, Project
from book.records.measurer import make_measurer
from book.records.record import read_record
from book.snippets.hashing import snippet_hash
from book.snippets.index import index_snippets
from support import ROOT

EXPERIMENT = '''"""How many?"""

import torch

from helpers.plots import chart
from helpers.report import Result, Table, report
from helpers.values import Value

COUNT = 3


def idea():
    return COUNT


def measure(device):
    return {"count": idea(), "note": "plain", "random": torch.rand(1).item()}


def summary(data):
    return {"count": Value(data["count"], "B"), "note": Value(data["note"])}


def claims(data):
    return {"few": data["count"] < 5, "elsewhere": None}


def show(data, lang):
    figure, axes = chart({"vi": "Một đường thẳng", "en": "A line"}[lang])
    axes.plot([0, data["count"]])
    return Result("Caption " + data["note"], figure, Table(["note"], [[data["note"]]]))


if __name__ == "__main__":
    report(show, summary, claims, measure)
'''
PAGE = """# Điều phối

It is {{ value demo/first count }}.{{ claim demo/first few }} {{ value demo/first note }}

{{ code demo/first idea }}

{{ result demo/first }}

{{ listing demo/hello }}
"""


class SmallBook:
    def __init__(self, root):
        self.root = root
        self.project = Project(root)
        self.site = root / "site"
        for folder in ("snippets/helpers", "snippets/sample", "docs/assets"):
            shutil.copytree(
                ROOT / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__")
            )
        shutil.copy(ROOT / "mkdocs.yml", root)
        self.write_snippet("demo/first", EXPERIMENT)
        self.write_snippet("demo/hello", 'print("xin chào", 6 * 7)\n')
        self.write_page("index.md", PAGE)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def write_snippet(self, name, text):
        return self.write(f"snippets/{name}.py", text)

    def write_page(self, name, text):
        for lang in LANGUAGES:
            self.write(f"docs/{lang}/{name}", text)

    def edit_snippet(self, name, old, new):
        text = (self.root / f"snippets/{name}.py").read_text("utf-8")
        assert old in text
        self.write_snippet(name, text.replace(old, new))

    def snippet(self, name):
        return index_snippets(self.project)[name]

    def hash(self, name):
        return snippet_hash(self.snippet(name))

    def measurer_with(self, device, name):
        """This machine, as if it had that accelerator."""
        measurer = make_measurer(self.project, "cpu")
        facts = {"device": device.partition(":")[0], "device_name": name}
        measurer.machine = replace(measurer.machine, device=device, accelerator=facts)
        return measurer

    def html(self, url="en/"):
        return (self.site / url / "index.html").read_text("utf-8")

    def record_path(self, machine, name="demo/first"):
        return self.project.records / machine / f"{name}.json"

    def record(self, machine, name="demo/first"):
        return read_record(self.record_path(machine, name), name)

    def republish(self, machine, name, /, to=None, **changes):
        """As if that, or another machine, had measured something else."""
        record = replace(self.record(machine, name), **changes)
        self.write(self.record_path(to or machine, name), record.to_json())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
