"""Hugging Face's `Trainer`, on a folder that holds a configuration and no weights."""

import torch
from transformers import AutoModelForCausalLM, Trainer, TrainingArguments

model = AutoModelForCausalLM.from_pretrained("model")
rows = [{"input_ids": ids, "labels": ids} for ids in torch.randint(1000, (256, 128))]
arguments = TrainingArguments(
    "out", per_device_train_batch_size=4, gradient_accumulation_steps=2, fp16=True, save_steps=1
)
Trainer(model, arguments, train_dataset=rows).train()
