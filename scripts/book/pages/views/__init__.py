"""Results, values and claims as a reader sees them, one machine at a time."""
