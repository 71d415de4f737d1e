"""Step 2. Describe the machine, and run each snippet in its own process."""
