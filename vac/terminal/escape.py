"""Text from a bundle stays text."""

# Letters to Unicode, but blank on a screen.
_FILLERS = frozenset("\u115f\u1160\u3164\uffa0\u2800")


def escape(text: str) -> str:
    """Spell out whatever could move the cursor, start a line, reorder text or hide."""
    if not _shows(text):
        text = "".join(c if _shows(c) else c.encode("unicode_escape").decode() for c in text)
    # CI runners take this, anywhere in a line of the log, for a command.
    return text.replace("##[", "##\\x5b").replace("##vso[", "##vso\\x5b")


def guarded(line: str) -> str:
    """GitHub's runner takes a line that starts so, after any spaces, for a command."""
    return "\\" + line if line.lstrip().startswith("::") else line


def _shows(text: str) -> bool:
    return text.isprintable() and (text.isascii() or _FILLERS.isdisjoint(text))
