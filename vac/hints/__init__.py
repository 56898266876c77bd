"""Likely causes of a refusal. A hint never changes a verdict, a code or a message."""

MISMATCH, REPEAT = "SUR-14", "POP-1"
"""The obligations whose refusals can get one."""
