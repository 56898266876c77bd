"""Text from a bundle stays text."""

# Letters to Unicode, but blank on a screen.
_FILLERS = frozenset("\u115f\u1160\u3164\uffa0\u2800")


def escape(text: str) -> str:
    """Spell out whatever could move the cursor, start a line, reorder text or hide."""
    text = "".join(c if c.isprintable() and c not in _FILLERS else c.encode("unicode_escape").decode() for c in text)
    # CI runners take this, anywhere in a line of the log, for a command.
    return text.replace("##[", "##\\x5b").replace("##vso[", "##vso\\x5b")
