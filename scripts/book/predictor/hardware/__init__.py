"""Machines: their constants, the catalogue of cards, and measuring this one."""
