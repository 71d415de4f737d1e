"""Other people's records, and saving into other people's folders."""

import json

import pytest

from book.errors import BookError
from book.project import Project
from book.records.published import PublishedRecords
from book.records.record import read_record
from small_book import contents
from support import FIXTURES

SOUND = json.loads((FIXTURES / "record_format_1.json").read_text("utf-8"))
LAPTOP = SOUND["machine"]
H100 = LAPTOP | {"cpu": "Xeon A", "cores": 16, "device": "cuda", "device_name": "NVIDIA H100"}
H100_HOST = H100 | {"device": "cpu", "device_name": "Xeon A"}


def write_record(folder, place, **changes):
    path = folder / place
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(SOUND | changes), "utf-8")
    return path


@pytest.fixture
def published(tmp_path):
    return PublishedRecords(Project(tmp_path))


def fill(published, machine, *machines):
    for number, facts in enumerate(machines):
        place = f"{machine}/topic/{number}.json"
        write_record(published.folder, place, snippet=f"topic/{number}", machine=facts)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"data": {"count": 10**400}}, "not a finite number"),
        ({"skipped": ""}, "no valid 'skipped'"),
        ({"format": 2, "skipped": {"text": " "}}, "no valid 'skipped'"),
        ({"seconds": -1}, "no valid 'seconds'"),
        ({"seconds": True}, "no valid 'seconds'"),
        ({"date": "yesterday"}, "YYYY-MM-DD"),
        ({"date": "20261225"}, "YYYY-MM-DD"),
        ({"date": "2026-02-30"}, "YYYY-MM-DD"),
        ({"dataset": {"mnist": -1}}, "no valid 'dataset'"),
        ({"machine": LAPTOP | {"cores": -2}}, "no valid 'cores'"),
        ({"machine": LAPTOP | {"device": "CPU"}}, "no valid 'device'"),
        ({"machine": LAPTOP | {"device_name": ""}}, "no valid 'device_name'"),
    ],
)
def test_an_impossible_field_is_named_in_one_line_with_the_remedy(tmp_path, changes, fault):
    path = write_record(tmp_path, "mine/execution/call_cost.json", **changes)
    with pytest.raises(BookError) as refusal:
        read_record(path, "execution/call_cost")
    [line] = str(refusal.value).splitlines()
    assert str(path) in line and fault in line
    assert line.endswith("`book measure execution/call_cost --save mine`")


def test_a_bad_record_stops_the_build_but_not_status_and_is_measured_again(small, run):
    for machine in ("cut", "edited", "sound"):
        run("measure", "--save", machine)
    path = small.record_path("edited")
    path.write_text(path.read_text().replace('"count": 3', '"count": 6'))
    assert f"{path} was changed" in run("build", status=1)
    small.record_path("cut").write_text('{"format": 2, "sn')
    printed = run("status", status=1)
    assert printed.count("1 current, 0 earlier, 0 stale, 0 missing, 0 skipped, 1 bad") == 2
    assert "sound: 2 current" in printed and "Traceback" not in printed
    for machine in ("cut", "edited"):
        run("measure", "demo/first", "--save", machine)
    assert "bad" not in run("status")


@pytest.mark.parametrize(
    ("place", "machine"),
    [
        ("laptop/call_cost.json", "laptop"),
        ("laptop/autodiff/call_cost.json", "laptop"),
        ("laptop/laptop/execution/call_cost.json", "laptop"),
        ("laptop/execution/call_cost (1).json", "laptop"),
        ("execution/call_cost.json", "MACHINE"),
        ("call_cost.json", "MACHINE"),
    ],
)
def test_a_misplaced_record_is_told_where_it_belongs(published, place, machine):
    path = write_record(published.folder, place)
    right = published.folder / machine / "execution/call_cost.json"
    assert published.survey([]).faults == [
        f"the record {path} is out of place: it belongs at {right}"
    ]


def test_hidden_files_empty_folders_and_records_of_removed_snippets_are_no_fault(published):
    write_record(published.folder, "laptop/execution/call_cost.json")
    write_record(published.folder, "laptop/execution/._call_cost.json", snippet=None)
    write_record(published.folder, "__MACOSX/laptop/execution/._call_cost.json")
    (published.folder / "emptied/execution").mkdir(parents=True)
    assert published.read_all([]) == {"laptop": {}}


def test_names_that_differ_only_in_case_are_refused(published):
    fill(published, "h100", H100)
    with pytest.raises(BookError, match="one folder on Windows and macOS"):
        published.check_owner("H100", H100)
    fill(published, "H100", H100)
    if len(published.machines()) == 2:  # where the file system tells them apart
        with pytest.raises(BookError, match="one folder on Windows and macOS"):
            published.read_all([])


@pytest.mark.parametrize(
    ("machines", "strays"),
    [
        ([LAPTOP, LAPTOP, H100], ["topic/2"]),
        ([H100, H100_HOST, LAPTOP], ["topic/2"]),
        ([H100, H100_HOST, H100 | {"cpu": "Xeon B", "cores": 24}], []),
        ([H100, *[H100_HOST | {"cpu": "Xeon B", "gpu": "NVIDIA H100"}] * 2], []),
    ],
)
def test_one_folder_is_one_machine(published, machines, strays):
    fill(published, "mine", *machines)
    assert list(published.read_folder("mine").faults) == strays


@pytest.mark.parametrize(
    ("folder", "saver", "may_save"),
    [
        ([H100, H100_HOST], LAPTOP, False),
        ([H100, H100_HOST], H100_HOST, False),  # --device cpu
        ([H100, H100_HOST], H100 | {"device_name": "Tesla T4"}, False),
        ([H100, H100_HOST], H100 | {"cpu": "Xeon B", "cores": 24}, True),
        ([H100_HOST], H100, True),
        ([LAPTOP], H100, False),
        ([LAPTOP], LAPTOP | {"cpu": "Xeon B"}, False),
        ([LAPTOP | {"torch": "2.11.0+cu130"}], LAPTOP | {"torch": "2.13.0"}, False),
        ([LAPTOP | {"torch": "2.13.0+cpu"}], LAPTOP | {"torch": "2.13.1"}, True),
        ([], H100, True),
    ],
)
def test_only_its_own_machine_saves_into_a_folder(published, folder, saver, may_save):
    fill(published, "mine", *folder)
    if may_save:
        published.check_owner("mine", saver)
    else:
        with pytest.raises(BookError, match="mine belongs to"):
            published.check_owner("mine", saver)


def test_a_laptop_leaves_the_gpus_folder_alone_and_another_host_completes_it(
    small, run, monkeypatch
):
    published = PublishedRecords(small.project)
    measurer = small.measurer_with("cuda:0", "NVIDIA H100")
    software = {key: measurer.machine.host[key] for key in ("torch", "os")}
    fill(published, "h100", H100 | software, H100_HOST | software)
    before = contents(published.folder)
    printed = run("measure", "demo/hello", "--device", "cpu", "--save", "h100", status=1)
    assert "belongs to NVIDIA H100" in printed and "measured" not in printed
    assert contents(published.folder) == before

    monkeypatch.setattr("book.commands.make_measurer", lambda *_: measurer)
    small.edit_snippet("demo/first", "COUNT = 3", 'COUNT = 3\nDEVICES = ("cpu",)')
    run("measure", "demo/first", "--save", "h100")
    assert "demo/first" in published.read_all([small.snippet("demo/first")])["h100"]


def test_a_short_visit_to_a_gpu_publishes_what_uses_it_first(small, run, monkeypatch):
    source = small.snippet("demo/first").source
    small.write_snippet("demo/a_host", f'{source}\nDEVICES = ("cpu",)\n')
    small.write_snippet("demo/z_listing", "import torch\nprint(torch.cuda.is_available())\n")
    measurer = small.measurer_with("cuda:0", "NVIDIA H100")
    on_the_cpu = measurer._run

    def until_the_host_is_reached(snippet, _device):
        if snippet.id in ("demo/a_host", "demo/hello"):
            raise KeyboardInterrupt
        return on_the_cpu(snippet, "cpu")

    monkeypatch.setattr(measurer, "_run", until_the_host_is_reached)
    monkeypatch.setattr("book.commands.make_measurer", lambda *_: measurer)
    run("measure", "--save", "card", status=130)
    assert {path.stem for path in contents(small.project.records)} == {"first", "z_listing"}
