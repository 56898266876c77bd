"""The trusted core: bytes in, report out. Start at `verify.py`, with SPEC.md beside it."""
