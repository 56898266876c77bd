"""Give a module that is already running another source, which spares each mutant a start of Python and pytest."""

import gc
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType


def live_functions(folder: Path) -> list[FunctionType]:
    found = (each for each in gc.get_objects() if type(each) is FunctionType)
    return [function for function in found if function.__code__.co_filename.startswith(str(folder))]


def patch(functions: list[FunctionType], path: Path, source: str) -> bool:
    """False, with nothing done, if the change is in code that ran when the module was imported."""
    old, new = (compile(text, path, "exec", dont_inherit=True) for text in (path.read_text(encoding="utf-8"), source))
    pairs = dict(_pairs(old, new))
    changed = {
        function: pairs[code]
        for function in functions
        if (code := function.__code__).co_filename == str(path)
        and _behaviour(pairs.get(code, code)) != _behaviour(code)
    }
    for function, code in changed.items():
        function.__code__ = code
    return bool(changed)


def _pairs(old: CodeType, new: CodeType) -> Iterator[tuple[CodeType, CodeType]]:
    yield old, new
    inner = ([each for each in code.co_consts if isinstance(each, CodeType)] for code in (old, new))
    for pair in zip(*inner, strict=False):
        yield from _pairs(*pair)


def _behaviour(part: object) -> object:
    """All of some code but its place in the file, which a change earlier in the line moves."""
    if isinstance(part, CodeType):
        return part.co_code, part.co_names, list(map(_behaviour, part.co_consts))
    return sorted(map(repr, part)) if isinstance(part, frozenset) else repr(part)
