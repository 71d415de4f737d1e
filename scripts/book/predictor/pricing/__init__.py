"""The time and the memory of a trace on a machine."""
