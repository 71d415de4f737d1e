"""Published runs on GPUs, each with the step that `explain` traces for it."""
