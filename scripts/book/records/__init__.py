"""Step 3. Keep what was measured: this machine's cache, and the published records."""
