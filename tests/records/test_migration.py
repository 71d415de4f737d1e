"""What the releases that wrote formats 1 and 2 published still opens."""

import json
import shutil

import pytest

from book.errors import BookError
from book.records.migration import format_1_hashes
from book.records.record import read_record
from support import FIXTURES


def released(number, folder):
    shutil.unpack_archive(FIXTURES / f"records_format_{number}.zip", folder)
    return {path: json.loads(path.read_bytes()) for path in folder.glob("*/*/*.json")}


@pytest.mark.parametrize(("number", "count"), [(1, 348), (2, 38)])
def test_every_released_record_opens_whole_and_is_saved_with_a_checksum(
    tmp_path, number, count
):
    records = released(number, tmp_path)
    assert len(records) == count
    for path, old in records.items():
        record = read_record(path, old["snippet"])
        new = json.loads(record.to_json())
        for name in ("snippet", "date", "machine", "seconds", "dataset", "data"):
            assert new[name] == old[name]
        assert old["skipped"] in (new["skipped"], record.skipped and record.skipped.text)
        assert not record.skipped or record.skipped.code == "device"  # so it is translated
        assert record.version == 1
        path.write_text(record.to_json())
        assert read_record(path, old["snippet"]) == record


def test_both_releases_give_unchanged_code_one_hash(tmp_path):
    first, second = (
        {
            fields["snippet"]: read_record(path, fields["snippet"]).hash
            for path, fields in released(number, tmp_path / str(number)).items()
            if path.parts[-3] == "cpu-2core"
        }
        for number in (1, 2)
    )
    assert set(first.values()) == set(format_1_hashes().values())
    assert second.items() - first.items() == {
        ("tensors/kernel_values", second["tensors/kernel_values"])  # new in the second
    }


def test_an_edited_record_of_format_2_is_refused(tmp_path):
    released(2, tmp_path)
    path = tmp_path / "cpu-2core/tensors/views.json"
    path.write_text(path.read_text().replace("contiguous=False", "contiguous=True"))
    with pytest.raises(BookError, match="views.json was changed after it was measured"):
        read_record(path, "tensors/views")


def test_a_readers_own_record_of_format_1_is_shown_as_earlier(small, run):
    fields = json.loads((FIXTURES / "record_format_1.json").read_bytes())
    fields |= {"snippet": "demo/first", "data": {"count": 4, "note": "theirs"}}
    small.write("snippets/records/mine/demo/first.json", json.dumps(fields))
    fields |= {"snippet": "demo/hello", "skipped": "needs a CPU or CUDA device"}
    small.write("snippets/records/mine/demo/hello.json", json.dumps(fields))
    assert "(1 earlier), 1 skipped" in run("build", "--machine", "mine")
    assert "Caption theirs" in small.html()
    assert "cần có thiết bị CPU hoặc CUDA" in small.html("")
