"""What to run: a step of a module, a Hugging Face recipe, a script."""
