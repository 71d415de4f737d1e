"""From one trace to another: one file for each technique."""
