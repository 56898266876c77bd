"""Signing bundles, and the reader's list of whom to trust."""

from collections.abc import Callable

Passphrase = str | Callable[[], str] | None
PASSPHRASE_VARIABLE = "VAC_KEY_PASSPHRASE"  # noqa: S105 - its name, not its value
