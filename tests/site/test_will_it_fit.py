"""The page, in a browser, against `explain` on the whole model at untraced sizes."""

import json
import math
import shlex
from dataclasses import replace
from importlib.resources import files
from urllib.parse import urlencode

import pytest

from book.predictor.advice.trust import evidence_for, kind_of, trust_in
from book.predictor.hardware.catalogue import GPUS
from book.predictor.pricing.timing import times_of
from book.predictor.render.outline import trust_lines
from book.predictor.report import Report
from book.will_it_fit import gathering
from book.will_it_fit.catalogue import MODELS, Job
from book.will_it_fit.gathering import published_tables
from book.will_it_fit.polynomials import TRACED_SIZES, fitted

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
LLAMA = "model=llama-3-8b&card=t4&method=qlora&batch=1&length=1024"
STALE = "if the predictor has changed, run `book will-it-fit`"
MILLIONS = {"gpt2": 124, "bert-base": 110, "resnet-50": 25.6, "vit-base": 86.6}
MILLIONS |= {"qwen3-0.6b": 596, "qwen2-7b": 7620, "gemma-2-2b": 2610, "whisper-small": 242}
MILLIONS |= {
    "llama-3.2-1b": 1240,
    "llama-3-8b": 8030,
    "mistral-7b": 7250,
    "mixtral-8x7b": 46700,
}
CHOOSE = """([name, value]) => {
    const control = document.querySelector(`.will-it-fit [name=${name}]`);
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
}"""


@pytest.fixture
def ask(visit):
    def asking(query, edition="en/", **options):
        page = visit(f"{edition}will-it-fit/?{query}", **options)
        page.wait_for_selector("[data-peak-bytes], [aria-invalid=true]")
        return page

    return asking


def answer_of(page):
    data = page.locator(".answer").evaluate("(answer) => ({ ...answer.dataset })")
    return float(data["peakBytes"]), float(data["seconds"]), data["verdict"]


@pytest.mark.parametrize(
    ("name", "card", "job", "batch", "length", "changed"),
    [
        ("llama-3-8b", "t4", Job("qlora"), 1, 1000, {}),
        ("llama-3.2-1b", "a100-80", Job("full", True, 4), 3, 2900, {}),
        ("llama-3.2-1b", "l4", Job("lora", False, 2), 2, 16, {"rank": 200}),
        ("gemma-2-2b", "rtx4090", Job("generate"), 13, 5000, {"tokens": 1500}),
        ("mixtral-8x7b", "h200", Job("generate"), 1, 700, {}),
        ("bert-base", "h100", Job("lora"), 50, 77, {"rank": 4}),
        ("vit-base", "h100", Job("full", False, 8), 1, None, {}),
        ("whisper-small", "l4", Job("full", True), 7, 90, {}),
        ("resnet-50", "rtx3060", Job("full"), 90, None, {}),
    ],
)
def test_it_agrees_with_explain(ask, name, card, job, batch, length, changed):
    pytest.importorskip("transformers")
    from book.predictor.workloads.hugging_face import Recipe, hugging_face_step

    recipe = Recipe(batch=batch, length=length, **job.flags(**changed))
    step = hugging_face_step(MODELS[name].config, recipe)
    report = Report(step, GPUS[card], step.trace(GPUS[card]))
    page = ask(
        f"model={name}&card={card}&method={job.method}&batch={batch}&length={length}"
        f"&checkpointing={int(job.checkpointing)}&gpus={job.devices}&{urlencode(changed)}"
    )
    peak, seconds, verdict = answer_of(page)
    assert peak == pytest.approx(report.peak_bytes, rel=0.03), STALE
    assert seconds == pytest.approx(report.seconds, rel=0.1), STALE
    assert verdict == report.verdict, STALE
    assert page.inner_text("[data-fit=command]").endswith(recipe.flags())
    assert ("–" in page.inner_text("[data-fit=time]")) == bool(report.seconds_range), STALE
    doubt = "" if report.seconds_range else next(trust_lines(report, "en"))
    assert page.inner_text("[data-fit=unmeasured]") == doubt, STALE


def test_a_range_is_withheld_where_too_much_of_the_time_is_unlike_what_was_checked(ask):
    """Steps on several devices were checked, but not with a link so slow that they wait."""
    pytest.importorskip("transformers")
    from book.predictor.workloads.hugging_face import Recipe, hugging_face_step

    card, job = GPUS["rtx4090"], Job("full", devices=8)
    recipe = Recipe(batch=2, length=300, **job.flags())
    trace = hugging_face_step(MODELS["llama-3.2-1b"].config, recipe).trace(card)
    assert evidence_for(kind_of(trace, card), "bfloat16", card)
    assert trust_in(trace, times_of(trace.operations, card), card).seconds_range is None
    page = ask("model=llama-3.2-1b&card=rtx4090&method=full&batch=2&length=300&gpus=8")
    assert page.inner_text("[data-fit=time]").startswith("about ")


def test_its_command_gives_the_same_answer(ask, run, tmp_path):
    pytest.importorskip("transformers")
    page = ask("model=gpt2&card=t4&method=full&batch=5&length=300")
    _, *words = shlex.split(page.inner_text("[data-fit=command]"))
    (config := tmp_path / "config.json").write_text(json.dumps(MODELS["gpt2"].config))
    words[words.index("openai-community/gpt2")] = config
    report, _ = json.JSONDecoder().raw_decode(run(*words, "--json"))
    peak, seconds, _ = answer_of(page)
    assert peak == pytest.approx(report["peak_bytes"], rel=0.03), STALE
    assert seconds == pytest.approx(report["seconds"], rel=0.1), STALE
    largest = int(page.inner_text("[data-fit=largest]"))
    assert largest == pytest.approx(report["largest_batch"], abs=1), STALE
    shown = [float(end.split()[0]) for end in page.inner_text("[data-fit=time]").split("–")]
    ends = [end * (1 if end >= 1 else 1e3) for end in report["trust"]["seconds_range"]]
    assert shown == pytest.approx(ends, rel=0.1), STALE


def test_three_traces_give_a_size_everywhere():
    def fit(size, *likely):
        found = fitted(tuple(size(*each) for each in TRACED_SIZES), likely=frozenset(likely))
        return {term: round(c, 3) for term, c in enumerate(found) if c}

    assert fit(lambda b, t, r: 12 * b * t * t + 64 * b * t) == {2: 64, 3: 12}
    assert fit(lambda b, t, r: 9000 + 8 * b * (t + 255)) == {0: 9000, 1: 2040, 2: 8}
    assert fit(lambda b, t, window: 2048 * b * (window - 1)) == {1: -2048, 7: 2048}
    adapter = fit(lambda b, t, r: 2 * (768 * b * t + 768 * r + b * t * r), 2, 6, 8)
    assert adapter == {2: 1536, 6: 1536, 8: 2}


def test_todays_code_makes_the_published_table():
    pytest.importorskip("transformers")
    from book.will_it_fit.tables import Tabulator

    made = Tabulator(replace(MODELS["bert-base"], methods=["full"])).table()
    published = json.loads(published_tables()["bert-base"])
    for card in made["cards"]:
        (peak, _), (wanted, _) = (table["common"][card]["full"] for table in (made, published))
        assert peak == pytest.approx(wanted, rel=0.03), STALE
        for key, job in made["jobs"].items():
            rows = [each["cards"][card]["rows"][0] for each in (job, published["jobs"][key])]
            times = [[math.exp(row[0] * made["grid"]["step"]) for row in some] for some in rows]
            assert times[0] == pytest.approx(times[1], rel=0.1), STALE


@pytest.mark.parametrize("is_current", [True, False])
@pytest.mark.parametrize("may_trace", [True, False])
def test_tables_are_made_only_for_a_changed_predictor(
    monkeypatch, capsys, is_current, may_trace
):
    pytest.importorskip("transformers")
    key = (gathering.PUBLISHED / "key.txt").read_text("utf-8")
    monkeypatch.setattr(gathering, "code_key", lambda: key if is_current else "another")
    monkeypatch.setattr(gathering, "made_tables", lambda project: {})
    is_remade = gathering.current_tables(None, may_trace) != published_tables()
    assert is_remade == (may_trace and not is_current)
    assert ("earlier predictor" in "".join(capsys.readouterr())) == (
        not (is_current or may_trace)
    )


def test_every_model_has_its_known_size_and_every_change_offered_fits(ask):
    page = ask("model=gpt2")
    for name, model in MODELS.items():
        for method in reversed(model.methods):
            for field, value in [("model", name), ("method", method), ("card", "a100-40")]:
                page.evaluate(CHOOSE, [field, value])
            page.evaluate(CHOOSE, ["batch", "700"])
            page.wait_for_selector(f"[data-fit=command]:has-text('{model.hub}')")
            text = page.inner_text(".will-it-fit")
            assert not [bad for bad in ("NaN", "undefined", "{", "∞") if bad in text], text
            weights, unit = page.inner_text("li[data-role=weights] b").split()
            if answer_of(page)[2] != "fits":
                page.dispatch_event(".change button", "click")
                assert answer_of(page)[2] == "fits"
                page.evaluate(CHOOSE, ["gpus", "1"])
        itemsize = 2 if "dtype" in model.config else 4
        millions = float(weights) * {"MB": 1, "GB": 1000}[unit] / itemsize
        assert millions == pytest.approx(MILLIONS[name], rel=0.01), name


@pytest.mark.parametrize(
    ("query", "field", "kept", "reason"),
    [
        ("model=gpt2&length=5000", "length", "5000", "1 to 1024"),
        ("model=gpt2&method=qlora&batch=2&length=32", "length", "32", "65 or more"),
        ("model=gpt2&method=lora&rank=300", "rank", "300", "1 to 256"),
        ("model=gpt2&method=generate&length=1000&tokens=25", "tokens", "25", "leaves 24"),
        ("model=gpt2&batch=2.5", "batch", "2.5", "whole"),
        ("model=gpt2&batch=1e99", "batch", "1e99", "1 to 1024"),
        ("model=<b>x</b>", "model", "<b>x</b>", "“<b>x</b>” is not listed"),
        ("model=gpt2&gpus=3", "gpus", "3", "not listed"),
        ("model=resnet-50&method=generate", "method", "generate", "Full"),
    ],
)
def test_a_wrong_value_gets_a_reason_and_stays(ask, query, field, kept, reason):
    page = ask(query)
    assert page.input_value(f"[name={field}]") == kept
    assert reason in page.inner_text(f"#fit-{field}-problem")
    assert page.locator("[data-peak-bytes]").count() == 0


def test_the_choices_live_in_the_address_and_cross_languages(ask):
    page = ask(LLAMA)
    page.fill("[name=batch]", "3")
    assert page.evaluate("location.href").endswith(LLAMA.replace("batch=1", "batch=3"))
    usual = answer_of(page)
    page.click(".will-it-fit summary")
    page.fill("[name=rank]", "40")
    assert page.evaluate("location.href").endswith("&rank=40") and page.is_disabled(
        "[name=tokens]"
    )
    assert (before := answer_of(page)) > usual
    page.click(".language-switch")
    page.wait_for_selector("html[lang=vi] [data-peak-bytes]")
    assert answer_of(page) == before


def test_the_picture_starts_at_the_peak_and_follows_a_key_and_a_finger(ask):
    page = ask("model=gpt2&batch=8&length=512", **PHONE)
    peak = page.inner_text("[data-fit=peak]").split(" of ")[0]
    assert page.inner_text(".moment").endswith(f"{peak}, the peak")
    page.locator("[type=range]").press("End")
    assert page.inner_text(".moment").startswith("The update")
    assert "GB" not in page.inner_text("li[data-role=activations]")
    page.locator(".plot").tap(position={"x": 70, "y": 100})
    assert page.inner_text(".moment").startswith("Forward, block")


@pytest.mark.parametrize(("edition", "theme"), [("", "dark"), ("en/", "light")])
def test_on_a_phone_the_answer_is_on_the_first_screen_and_accessible(ask, edition, theme):
    axe = pytest.importorskip("axe_playwright_python")
    page = ask(LLAMA, edition, color_scheme=theme, **PHONE)
    figures = page.locator(".answer dl").bounding_box()
    assert figures["y"] + figures["height"] < 700
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.evaluate(files(axe).joinpath("axe.min.js").read_text("utf-8"))
    assert page.evaluate("axe.run('.will-it-fit')")["violations"] == []
    page.emulate_media(media="print")
    assert page.is_hidden(".will-it-fit") and page.locator("table:visible").count() == 3


@pytest.mark.parametrize("edition", ["", "en/"])
def test_little_is_loaded_before_a_model_is_chosen(visit, address, site, edition):
    page, urls = visit("404.html"), []
    page.context.on("request", lambda request: urls.append(request.url))  # a worker's too
    page.goto(f"{address}{edition}will-it-fit/", wait_until="networkidle")
    assert all(url.startswith(address) for url in urls)
    paths = [site / url.removeprefix(address) for url in urls]
    paths = [path / "index.html" if path.is_dir() else path for path in paths]
    sizes = {path.name: path.stat().st_size for path in paths}
    assert "search-starter.js" in sizes and sum(sizes.values()) < 300_000, sizes
