"""The script's own process. It leaves `answer.json` in the scratch folder, and ends."""

import faulthandler
import json
import os
import runpy
import sys
from pathlib import Path
from typing import Any, NoReturn

from book.errors import BookError
from book.predictor.capture import internals
from book.predictor.capture.draws import Search, may_be_the_draws_fault
from book.predictor.capture.failure import failure
from book.predictor.capture.files import Overlay
from book.predictor.capture.frames import Site
from book.predictor.capture.guesses import Failure, Guesses
from book.predictor.capture.patching import patched
from book.predictor.capture.recorder import TooLong
from book.predictor.capture.session import recording
from book.predictor.hardware.machine import Machine
from book.predictor.workloads.script import landlock, loading
from book.predictor.workloads.script.watcher import Watcher


def downloads(scratch: Path) -> Path:
    """Hugging Face's cache holds only what it fetched, so a script may add to it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser()
    home = Path(os.environ.get("HF_HOME", cache / "huggingface"))
    hub = Path(os.environ.get("HF_HUB_CACHE", home / "hub")).expanduser().absolute()
    os.environ["HF_HUB_CACHE"] = str(hub if hub.is_dir() else scratch)
    return Path(os.environ["HF_HUB_CACHE"])


def main(scratch: Path) -> None:
    job = json.loads((scratch / "job.json").read_bytes())
    sys.argv = job["argv"]
    script = Path(sys.argv[0])

    def answer(**fields: Any) -> NoReturn:
        (scratch / "answer.json").write_text(json.dumps(fields))
        os._exit(0)  # no `finally` or `atexit` of the script's may save or upload a model

    def answer_with_heaviest() -> None:
        if trace := search.result():
            trace.assumed["script"] = script.name
            answer(trace=trace.to_json())

    def after_update(is_last_chance: bool = False) -> None:
        try:
            with internals.no_function_modes():
                steady = watcher.steady_update(is_last_chance)
        except BookError as refusal:
            answer(error=str(refusal))
        if steady:
            search.judge(watcher.draws, steady)
            if is_last_chance or not search.next_draws:
                answer_with_heaviest()
            watcher.begin_again(search.next_draws or watcher.draws)
        if not is_last_chance:
            watcher.draws.counts.clear()
        faulthandler.dump_traceback_later(job["patience"], exit=True, file=2)

    flipped, low = (frozenset(Site(*site) for site in job[key]) for key in ("flipped", "low"))
    guesses, search = (
        Guesses(flipped),
        Search({"low": low, "tried": {*low}, "deciding": {*low}}),
    )
    watcher = Watcher(Machine(**job["machine"]), guesses, after_update)
    watcher.draws = search.chosen
    writable = scratch, downloads(scratch)
    landlock.write_only_in(writable)
    sys.path.insert(0, str(script.resolve().parent))
    error: BaseException | None = None
    with (
        patched(Overlay(scratch / "files", writable).patches(), in_all_threads=True),
        recording(watcher, watcher.models.name_of, is_script=True),
        patched(loading.patches(watcher)),
        watcher.watching(),
    ):
        after_update()
        try:
            # Its variables are kept, so that its models and optimizers can still be described.
            _kept = runpy.run_path(str(script.absolute()), run_name="__main__")
        except (Exception, TooLong, SystemExit) as raised:
            error = None if isinstance(raised, SystemExit) and not raised.code else raised
        after_update(is_last_chance=True)
    if error is None or isinstance(error, SystemExit):
        answer_with_heaviest()
    if isinstance(error, SystemExit):
        raise error  # such as argparse's, which has printed why
    if error is None:
        error = Failure(f"{script} ended {watcher.progress()}")
    elif isinstance(error, BookError):
        answer(error=str(error))
    else:
        error = failure(error, str(script), watcher.models.names)
    if is_the_draws := may_be_the_draws_fault(error, watcher.draws):
        search.judge(watcher.draws, None)
    if is_the_draws or not watcher.draws.counts:
        answer_with_heaviest()
    is_recent = guesses.reads and watcher.ledger.now - guesses.reads[-1].moment < 16
    check = guesses.last_check() if is_recent else None
    answer(error=str(error), check=check, low=list(watcher.draws.counts) * is_the_draws)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
