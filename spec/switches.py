"""A switch at every refusal. It is put in as this process imports the source, so the shipped package has none."""

import ast
import builtins
import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

_PACKAGES = ("vac", "vac_verifier")


class Switchboard:
    def __init__(self) -> None:
        self.off: str | None = None
        self.swallowed = 0

    def swallows(self, error: object) -> bool:
        """A refusal, and a cell's fault that becomes one, has its site as its first argument."""
        is_off = isinstance(error, Exception) and self.off is not None and error.args[:1] == (self.off,)
        self.swallowed += is_off
        return is_off


class _SwitchRaises(ast.NodeTransformer):
    def visit_Raise(self, node: ast.Raise) -> Any:
        if node.exc is None:
            return node
        cause = f" from {ast.unparse(node.cause)}" if node.cause else ""
        (switched,) = ast.parse(f"if not _swallows(_raised := {ast.unparse(node.exc)}): raise _raised{cause}").body
        for part in ast.walk(switched):
            ast.copy_location(part, node)
        return switched


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Never from a cached file, and never into one."""
        tree = _SwitchRaises().visit(ast.parse(self.get_data(self.get_filename(fullname))))
        return compile(tree, self.path, "exec")


class _Finder(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, _: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.partition(".")[0] in _PACKAGES else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


def install() -> Switchboard:
    """With a site off, the code goes on as if its check had passed, whether it raises or only records."""
    if sys.modules.keys() & set(_PACKAGES):
        raise RuntimeError("the packages are already imported, without switches")
    board = Switchboard()
    vars(builtins)["_swallows"] = board.swallows
    sys.meta_path.insert(0, _Finder())
    from vac_verifier.refusals import Findings, Refused  # noqa: PLC0415 - only now does it get its switches

    record = Findings.record

    def record_unless_off(self: Findings, refused: Refused) -> None:
        if not board.swallows(refused):
            record(self, refused)

    Findings.record = record_unless_off  # type: ignore[method-assign]
    return board
