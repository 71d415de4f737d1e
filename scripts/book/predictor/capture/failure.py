"""One message for an error inside a trace: which module, which line, and what went wrong."""

import traceback
from pathlib import Path

from book.errors import BookError
from book.predictor.capture.frames import HERE, Site, owner_of
from book.predictor.capture.guesses import Failure, needs_values, quoted
from book.predictor.capture.internals import NeedsValues
from book.predictor.capture.recorder import TooLong

# What to call an error that comes from inside these files of torch.
UNSUPPORTED = {
    "flex_attention.py": "flex_attention cannot be traced: use scaled_dot_product_attention",
    "cond.py": "torch.cond cannot be traced: use torch.where, or fix the choice",
    "graphs.py": "a CUDA graph of your own cannot be traced: explain the step without it",
}


def failure(
    error: BaseException, place: str, names: dict[int, str], products: int = 0
) -> BookError:
    """`names` has each module's name, by its id."""
    site, is_check = None, True
    for frame, number in traceback.walk_tb(error.__traceback__):
        module, file = frame.f_locals.get("self"), frame.f_code.co_filename
        if id(module) in names:
            name = f"module '{names[id(module)]}'" if names[id(module)] else "the model"
            place = f"{name} ({type(module).__name__})"
        if owner_of(file) in ("reader", "library"):
            site, is_check = Site(file, number), True
        elif owner_of(file) == "torch" and Path(file).name in UNSUPPORTED:
            return BookError(UNSUPPORTED[Path(file).name] + quoted(site))
        elif Path(file) == HERE / "calls.py":
            is_check = False
    if isinstance(error, TooLong):
        limit = f"more than {error.args[0]:,} operations, which is the limit"
        made = Failure(f"{place} takes the step to {limit}:{quoted(site)}")
    elif isinstance(error, NeedsValues):
        made = Failure(needs_values(place, site))
    else:
        made = Failure(f"{place} failed: {str(error) or type(error).__name__}{quoted(site)}")
    made.is_check, made.products = is_check, products
    made.is_too_long = isinstance(error, TooLong)
    made.lacks_values = isinstance(error, NeedsValues)
    return made
