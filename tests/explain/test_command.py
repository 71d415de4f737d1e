"""`book explain`, for a reader's function and for Hugging Face configurations."""

import argparse
import importlib.util
import json
import sys

import pytest

from book.errors import BookError
from book.predictor import command

needs_transformers = pytest.mark.skipif(
    not importlib.util.find_spec("transformers"), reason="transformers is optional"
)
MINE = """import torch
def build():
    print("building")
    return torch.nn.Linear(8, 4), torch.ones(2, 8), torch.sum
def bare(): return {"model": torch.nn.Linear(8, 4), "inputs": torch.ones(2, 8)}
def alone(): return torch.nn.Linear(8, 4)
def broken(): return 1 / 0
"""
SMALL = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
SMALL |= {"intermediate_size": 128, "vocab_size": 512}
TWO_SIDED = {"d_model": 48, "encoder_layers": 1, "decoder_layers": 1}
CONFIGURATIONS = {
    "GPT2LMHeadModel": {"model_type": "gpt2", "n_embd": 48, "n_layer": 2},
    "LlamaForCausalLM": {"model_type": "llama", "num_key_value_heads": 2, **SMALL},
    "MixtralForCausalLM": {"model_type": "mixtral", "num_key_value_heads": 2, **SMALL},
    "OPTForCausalLM": {"model_type": "opt", **SMALL},
    "BertForMaskedLM": {"model_type": "bert", **SMALL},
    "RobertaForSequenceClassification": {"model_type": "roberta", **SMALL},
    "T5ForConditionalGeneration": {"model_type": "t5", "num_layers": 1},
    "BartModel": {"model_type": "bart", **TWO_SIDED},
    "WhisperForConditionalGeneration": {"model_type": "whisper", **TWO_SIDED},
    "ViTForImageClassification": {"model_type": "vit", **SMALL},
}


@pytest.fixture
def run_explain(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mô hình.py").write_text(MINE, encoding="utf-8-sig")

    def run(*arguments, configuration=None):
        (tmp_path / "config.json").write_text(json.dumps(configuration), encoding="utf-8-sig")
        command.add_arguments(parser := argparse.ArgumentParser())
        command.run(parser.parse_args(["--machine", "t4", *arguments]))
        return capsys.readouterr().out

    return run


def test_a_function_in_a_file(run_explain):
    assert run_explain("mô hình.py:bare", "--lang", "vi").startswith("Suy luận trên t4")
    data = json.loads(run_explain("mô hình.py:build", "--train", "--json"))
    assert list(data["by_phase"]) == ["forward", "backward", "update"]
    constants = {"name": "mine", "flops": 1e12, "bandwidth": 1e11}
    printed = run_explain(
        "mô hình.py:build", "--machine", "config.json", configuration=constants
    )
    assert printed.startswith("A training step on mine")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mô hình.py"], "name a function"),
        (["other.py:build"], "there is no file other.py"),
        (["mô hình.py:biuld"], "the nearest is 'build'"),
        (["mô hình.py:alone"], r"must return \(model, inputs\)"),
        (["mô hình.py:broken"], "line 7: ZeroDivisionError"),
        (["mô hình.py:bare", "--train"], "must return a loss"),
        (["mô hình.py:bare", "--batch", "2"], "--batch is for Hugging Face"),
        (["mô hình.py:bare", "--machine", "h10"], "the nearest is 'h100'"),
        (["config.json", "--batch", "0"], "1 or more"),
    ],
)
def test_mistakes_get_a_message(run_explain, arguments, message):
    with pytest.raises(BookError, match=message):
        run_explain(*arguments)


def test_without_transformers_it_says_what_to_install(run_explain, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(BookError, match="pip install transformers"):
        run_explain("config.json", configuration={"model_type": "gpt2"})


@needs_transformers
@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_common_models_train_with_everything_counted(run_explain, name):
    configuration = CONFIGURATIONS[name] | {"architectures": [name]}
    options = ["--train", "--batch", "2", "--length", "256", "--json"]
    data = json.loads(run_explain("config.json", *options, configuration=configuration))
    assert data["product_flops"] > 0 and data["largest_batch"] > 2 and not data["uncounted"]
    assert [remedy["failure"] for remedy in data["remedies"]] == [""] * 5


@needs_transformers
def test_a_configurations_dtype_and_limits_count(run_explain):
    def weights(**more):
        configuration = CONFIGURATIONS["OPTForCausalLM"] | more
        data = json.loads(run_explain(".", "--json", configuration=configuration))
        return sum(held["bytes"] for held in data["alive_at_peak"] if held["role"] == "weights")

    assert weights(torch_dtype="float16") == pytest.approx(weights() / 2, rel=0.03)
    with pytest.raises(BookError, match="'transformer.wpe'.* 1024 rows"):
        run_explain(".", "--length", "2000", configuration=CONFIGURATIONS["GPT2LMHeadModel"])
    with pytest.raises(BookError, match="the nearest is 'llama'"):
        run_explain(".", configuration={"model_type": "lllama"})
