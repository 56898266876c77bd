"""The core only reads and judges. pyproject.toml bars the modules; this bars what its own imports could still do."""

import ast

import pytest

from support import ROOT

CORE = sorted((ROOT / "verifier").rglob("*.py"))
BARRED = {
    *("now", "utcnow", "today", "times"),
    *("system", "popen", "fork", "execv", "execvp", "posix_spawn", "eval", "exec", "__import__"),
    *("write_text", "write_bytes", "writestr", "mkdir", "makedirs", "touch", "unlink", "remove", "rmdir", "rename"),
    *("chmod", "symlink_to", "truncate", "extract", "extractall", "OSFile", "output_stream", "write_table", "print"),
}


def breaches(source):
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        arguments = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
        modes = [argument.value for argument in arguments if isinstance(argument, ast.Constant)]
        if name in BARRED or (name in ("open", "ZipFile", "TarFile") and set(modes) - {"rb"}):
            yield ast.unparse(call)


def test_the_core_calls_nothing_that_writes_runs_or_tells_the_time():
    assert len(CORE) > 20
    assert [(path.name, call) for path in CORE for call in breaches(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize("source", ["open(p, 'wb')", "p.open(mode='a')", "datetime.now()", "os.system(c)"])
def test_a_breach_would_be_found(source):
    assert list(breaches(source)) == [source]
