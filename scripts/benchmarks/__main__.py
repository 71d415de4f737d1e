"""Take the build's benchmarks side by side, on the sample data. Run it on a quiet machine."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from benchmarks.editing import seconds_to_see_edits
from benchmarks.larger_book import make_larger_book
from benchmarks.stopwatch import Cost, run_python
from book.console import print_message
from book.files import write_file
from book.pages.book import ExpandedBook, stage_edition
from book.pages.views.machine_tables import CONSTANTS
from book.project import LANGUAGES, REFERENCE_MACHINE, Project
from book.results.results import THIS_MACHINE, MachineResult
from book.steps import BuildOptions, prepare_book

HEADLINES = [
    *CONSTANTS.values(),
    ("execution/fusion_speedup", "large_speedup"),
    ("primer/train_mnist", "accuracy"),
]
PARTS = {
    "the primer": ("primer/", "mini/", "mistakes/", "exercises/"),
    "Your own model": ("your_model/", "scaling/"),
}


def seconds_inside(
    outcomes: dict[str, MachineResult], topics: tuple[str, ...] = ("",)
) -> float:
    return sum(
        outcome.record.seconds
        for name, outcome in outcomes.items()
        if outcome.record and name.startswith(topics)
    )


class Benchmarks:
    """Every case is set against the one cold build that this makes first."""

    def __init__(self, scratch: Path, repeats: int) -> None:
        self.repeats = repeats
        self.project, self.scratch, self.site = Project.find(), scratch, scratch / "site"
        os.environ["BOOK_CACHE"] = str(scratch / "cache")
        os.environ["BOOK_DATA"] = str(self.project.snippets / "sample")
        self.cold = self.book("build", "--out", self.site, **self.empty_caches())
        self.edition = prepare_book(self.project, BuildOptions())[0]
        self.runs = [self.own_outcomes(self.edition)]
        inside = seconds_inside(self.runs[0])
        times = self.cold.seconds / inside
        print_message(
            f"== cold build: {self.cold}; {times:.2f}× the {inside:.1f} s in snippets"
        )
        for part, topics in PARTS.items():
            print_message(
                f"== snippets of {part}: {seconds_inside(self.runs[0], topics):.1f} s"
            )

    def book(self, *arguments: object, **environment: object) -> Cost:
        return run_python("-m", "book", *arguments, folder=self.project.root, **environment)

    def empty_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def empty_caches(self) -> dict[str, Path]:
        return dict.fromkeys(["TMPDIR", "TORCHINDUCTOR_CACHE_DIR"], self.empty_folder())

    def own_outcomes(self, edition: ExpandedBook) -> dict[str, MachineResult]:
        found = {
            name: edition.results.on(name, THIS_MACHINE) for name in edition.results.outcomes
        }
        return {name: outcome for name, outcome in found.items() if outcome}

    def standalone(self) -> None:
        environment = {**self.empty_caches(), "MPLBACKEND": "agg"}
        seconds = len(LANGUAGES) * sum(
            run_python(path, folder=self.empty_folder(), **environment).seconds
            for path in sorted(self.site.glob("snippets/*/*.py"))
        )
        print_message(
            f"== standalone: {seconds:.0f} s; {seconds / self.cold.seconds:.2f}× the cold build"
        )

    def rebuild(self) -> None:
        pages, poisoned = self.empty_folder(), self.empty_folder()
        for lang in LANGUAGES:
            stage_edition(self.edition, lang, pages / lang)
        write_file(poisoned / "torch.py", "raise SystemExit('the rebuild imported torch')")
        plain = ("-m", "benchmarks.plain_mkdocs", pages, self.empty_folder())
        rounds = [
            (
                self.book("build", "--out", self.site, PYTHONPATH=poisoned).seconds,
                run_python(*plain, folder=self.project.root).seconds,
            )
            for _ in range(3)
        ]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print_message(
            f"== idle rebuild: {ours:.1f} s; {ours / theirs:.2f}× plain MkDocs's {theirs:.1f} s"
        )
        edit = statistics.median(seconds_to_see_edits(self.project, self.empty_folder()))
        print_message(
            f"== an edit under serve: {edit:.2f} s; {edit / theirs:.2f}× plain MkDocs"
        )

    def tenfold(self) -> None:
        costs = []
        for copies in (1, 10):
            make_larger_book(self.project, root := self.empty_folder(), copies)
            command = ("-m", "book", "build", "--machine", REFERENCE_MACHINE)
            costs.append(run_python(*command, folder=root, BOOK_CACHE=self.empty_folder()))
        time, memory = (large / small for small, large in zip(*costs, strict=True))
        print_message(
            f"== tenfold: {costs[1]} against {costs[0]}; {time:.1f}× time, {memory:.1f}× memory"
        )

    def labs(self) -> None:
        for notebook in sorted(self.site.glob("labs/*/*.ipynb")):
            command = ("-c", "from nbclient.cli import main; main()", notebook)
            cost = run_python(*command, folder=self.empty_folder(), **self.empty_caches())
            print_message(f"== lab {notebook.stem}: {cost}")

    def stability(self) -> None:
        while len(self.runs) < self.repeats:
            self.book("measure", "--fresh")
            self.runs.append(self.own_outcomes(prepare_book(self.project, BuildOptions())[0]))
        verdicts = {
            f"{name} {claim}": {run[name].claims[claim] for run in self.runs}
            for name, outcome in self.runs[0].items()
            for claim in outcome.claims
        }
        flipped = [claim for claim, seen in verdicts.items() if len(seen) > 1]
        failed = [claim for claim, seen in verdicts.items() if seen == {False}]
        print_message(
            f"== of {len(verdicts)} claims, flipped: {flipped}; always failed: {failed}"
        )
        for name, value in HEADLINES:
            low, *_, high = sorted(
                (run[name].values[value] for run in self.runs), key=lambda q: q.in_base_units
            )
            print_message(f"== {name} {value}: from {low.text} to {high.text}")


CASES = ("rebuild", "labs", "stability", "tenfold", "standalone")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--cases", nargs="*", choices=CASES, default=CASES)
    parser.add_argument(
        "--runs", type=int, choices=range(2, 11), default=5, help="for stability"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks = Benchmarks(Path(scratch), options.runs)
        for case in options.cases:
            getattr(benchmarks, case)()
