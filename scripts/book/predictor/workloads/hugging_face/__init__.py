"""A Hugging Face model at work, from its configuration alone: no weights are fetched."""

from book.predictor.workloads.hugging_face.recipe import Recipe
from book.predictor.workloads.hugging_face.step import hugging_face_step

__all__ = ["Recipe", "hugging_face_step"]
