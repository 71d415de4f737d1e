"""A prediction that can show itself."""

import json
from dataclasses import asdict, dataclass, replace

from book.errors import unknown
from book.garbage import no_full_collections
from book.predictor.advice.prediction import Prediction
from book.predictor.render import display
from book.predictor.render.outline import outline
from book.project import LANGUAGES


@dataclass(frozen=True, repr=False, eq=False)
class Report(Prediction):
    language: str = "en"

    def in_language(self, language: str) -> "Report":
        if language not in LANGUAGES:
            raise unknown("language", language, LANGUAGES)
        translated = replace(self)
        vars(translated).update(vars(self), language=language)  # with what is already traced
        return translated

    @no_full_collections()
    def to_json(self) -> str:
        names = """machine flops product_flops bytes peak_bytes seconds seconds_range bound
            fits verdict largest_batch assumed by_phase by_module by_operation alive_at_peak
            remedies trust uncounted measured transfers generation traffic plans"""
        answers = {name: getattr(self, name) for name in names.split()}
        answers |= {"limits": self.total.limits, "live_bytes": self.trace.live_bytes}
        answers["outside_bytes"] = self.trace.outside_bytes
        return json.dumps(answers, default=asdict)

    @no_full_collections()
    def __repr__(self) -> str:
        return display.as_text(outline(self, self.language))

    @no_full_collections()
    def _repr_html_(self) -> str:
        return display.as_html(outline(self, self.language))
