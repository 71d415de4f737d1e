"""The calculators' forms, presets and words."""
