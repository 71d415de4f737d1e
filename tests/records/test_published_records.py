"""What the published site needs of the records. None of them has to be current."""

import json
import re
import shutil

from book.project import REFERENCE_MACHINE
from book.records.published import PublishedRecords
from book.results.gathering import draw_results
from book.snippets.index import index_snippets
from small_book import EXPERIMENT, contents
from support import INDEX, PROJECT


def without_a_result(results, index):
    """Of those that any laptop can run."""
    snippets = (index[name] for name in results.outcomes)
    on_a_cpu = (s.id for s in snippets if "cpu" in s.constant("DEVICES", ["cpu"]))
    return [name for name in on_a_cpu if not results.available(name)]


def test_some_machine_has_a_result_for_whatever_a_cpu_can_run(results):
    missing = without_a_result(results, INDEX)
    assert not missing, f"run `book measure {' '.join(missing)} --save YOUR-MACHINE`"


def test_the_reference_machine_used_the_full_data_and_every_claim_holds_there(results):
    assert [r.snippet for r in results.records[REFERENCE_MACHINE] if r.on_sample] == []
    assert results.failed_claims(REFERENCE_MACHINE) == []


def test_every_machine_learns_mnist(results):
    for outcome in results.available("primer/train_mnist"):
        assert outcome.values["accuracy"].number >= (90 if outcome.record.on_sample else 97.5)


def test_records_have_a_checksum_and_hold_no_path():
    for path in PROJECT.records.glob("*/*/*.json"):
        assert json.loads(path.read_bytes()).get("checksum"), path
        assert not re.search(r"/(home|root|tmp|Users|opt)/", path.read_text("utf-8")), path


def test_a_contributor_changes_and_adds_experiments_on_a_laptop(small, run):
    """The steps of manual/write-a-page.md, beside the real records of the real machines."""
    shutil.copytree(PROJECT.snippets, small.project.snippets, dirs_exist_ok=True)
    edited, redefined, added = names = ["step/width", "tensors/transposing_copy", "demo/added"]
    small.write_page("index.md", "# T\n" + "".join(f"\n{{{{ result {n} }}}}\n" for n in names))
    before = contents(small.project.records)

    def append(name, line):
        small.write_snippet(name, f"{small.snippet(name).source}\n{line}\n")

    def published_site():
        run("build", "--machine", REFERENCE_MACHINE, "--only", "index")
        index = index_snippets(small.project)
        snippets = [index[name] for name in names]
        records = PublishedRecords(small.project).read_all(snippets)
        results = draw_results(small.project, snippets, REFERENCE_MACHINE, records)
        return results, without_a_result(results, index)

    append("helpers/timing", "time.perf_counter()")
    source = re.sub(r"(?m)^VERSION = .*", "", small.snippet(redefined).source)
    small.write_snippet(redefined, f"{source}\nVERSION = 1000\n")
    small.write_snippet(added, EXPERIMENT)
    assert published_site()[1] == [redefined, added]

    run("measure", redefined, added, "--save", "a-new-laptop")
    results, missing = published_site()
    assert missing == []
    assert all(outcome.is_earlier for outcome in results.available(edited))
    assert small.html().count("<figure>") == 3
    assert small.html().count("What follows was measured on a-new-laptop") >= 2
    assert before.items() < contents(small.project.records).items()
