"""The class, the dtype and the inputs that a configuration gets."""

import pytest

from book.errors import BookError
from book.predictor.hardware.catalogue import GPUS

pytest.importorskip("transformers")

from book.predictor.workloads.hugging_face import Recipe, hugging_face_step  # noqa: E402

ONE = {"num_hidden_layers": 1}
PARTS = {
    "text_config": ONE | {"dtype": "bfloat16", "vocab_size": 270_000},
    "vision_config": ONE,
}
SMALL_IMAGE = PARTS | {"vision_config": ONE | {"image_size": 64}}
SIDES = {"encoder_layers": 1, "decoder_layers": 1}
VIT, TROCR = {"model_type": "vit", **ONE}, {"model_type": "trocr", "decoder_layers": 1}
QWEN = PARTS | {
    "vision_config": {"depth": 1, "deepstack_visual_indexes": [], "out_hidden_size": 4096}
}
QFORMER = {"qformer_config": ONE, "image_token_index": 9}
IDEFICS = ONE | {"vision_config": ONE, "cross_layer_interval": 1}
UNET = {"_class_name": "UNet2DConditionModel", "sample_size": 8, "block_out_channels": [32]}
UNET |= {
    "down_block_types": ["DownBlock2D"],
    "up_block_types": ["UpBlock2D"],
    "layers_per_block": 1,
}


def traced(settings, **flags):
    return hugging_face_step(settings, Recipe(**{"batch": 2} | flags)).trace(GPUS["a100-80"])


@pytest.mark.parametrize(
    ("settings", "inputs"),
    [
        (
            {"model_type": "llava", **SMALL_IMAGE},
            "input_ids [2, 516], pixel_values [2, 3, 64, 64]",
        ),
        ({"model_type": "qwen3_vl", **QWEN}, "input_ids [2, 768], pixel_values [2048, 1536]"),
        ({"model_type": "smolvlm", **SMALL_IMAGE, "image_token_id": 9}, "[2, 1, 3, 64, 64]"),
        ({"model_type": "clip", **PARTS}, "input_ids [2, 77]"),
        ({"model_type": "shieldgemma2", **SMALL_IMAGE, "mm_tokens_per_image": 4}, "[2, 516]"),
        ({"model_type": "idefics", **IDEFICS}, "image_attention_mask [2, 512, 1]"),
        (
            {"model_type": "instructblip", **SMALL_IMAGE, **QFORMER},
            "qformer_input_ids [2, 128], input_ids [2, 544], labels [2, 544]",
        ),
        (
            {"model_type": "vision-encoder-decoder", "encoder": VIT, "decoder": TROCR},
            "pixel_values [2, 3, 224, 224], decoder_input_ids [2, 128]",
        ),
        (
            {"model_type": "bart", **SIDES, "architectures": ["BartForSequenceClassification"]},
            "labels [2]",
        ),
        ({"model_type": "wav2vec2", **ONE}, "input_values [2, 160000], labels [2, 150]"),
        ({"model_type": "whisper", **SIDES}, "[2, 80, 3000], decoder_input_ids [2, 128]"),
        ({"model_type": "detr", **SIDES}, "pixel_values [2, 3, 800, 800]"),
        ({"model_type": "gemma4", **PARTS, "image_token_id": 9}, "pixel_values [2, 2304, 768]"),
        (UNET, "sample [2, 4, 8, 8]"),
    ],
    ids=lambda value: value.get("model_type", "unet") if isinstance(value, dict) else "",
)
def test_every_part_of_the_model_is_trained(settings, inputs):
    assumed = traced(settings, train=True).assumed
    assert inputs in assumed["inputs"] and "not run" not in assumed
    assert assumed["weights"] == ("bfloat16" if "text_config" in settings else "float32")


def test_the_class_is_shown_and_can_be_chosen():
    settings = {"model_type": "xlm-roberta", "architectures": ["Unheard"], **ONE}
    wanted = "AutoModelForSequenceClassification"
    assert "ForMaskedLM" in traced(settings).assumed["class"]
    assert "ForSequenceClassification" in traced(settings, model_class=wanted).assumed["class"]


def test_a_part_that_never_runs_is_named():
    assumed = traced({"model_type": "llava", "text_config": ONE}, images=0).assumed
    assert "vision_tower" in assumed["not run"]


def test_an_image_is_rounded_to_whole_merged_patches():
    assumed = traced({"model_type": "qwen3_vl", **QWEN}, image_size=90, length=8).assumed
    assert "input_ids [2, 17], pixel_values [72, 1536]" in assumed["inputs"]


def test_an_image_that_does_not_suit_is_blamed_on_the_layout_that_got_furthest():
    with pytest.raises(BookError, match="cannot make an image .*connector"):
        traced({"model_type": "smolvlm", **SMALL_IMAGE, "image_token_id": 9}, image_size=96)


def test_the_tokens_of_a_huge_batch_take_no_memory():
    step = hugging_face_step({"model_type": "gpt2", "n_layer": 1}, Recipe(batch=10**6))
    assert all(tensor.is_meta for tensor in step.runnable(GPUS["t4"]).step.inputs)
    assert step.trace(GPUS["t4"]).peak_bytes > 10**6 * 512 * 50257 * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"model_type": "gpt2", "n_layer": 1000000}', "the limit is 1000"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["deep", "nested"],
)
def test_a_configuration_past_the_limits_is_refused(tmp_path, text, message):
    (tmp_path / "config.json").write_text(text)
    with pytest.raises(BookError, match=message):
        traced(str(tmp_path))
