"""One command: no shell, no input, a time limit, bounded output, and no child left running."""

import os
import signal
import subprocess
import sys
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO, NamedTuple

from vac.signing import PASSPHRASE_VARIABLE

LONGEST_OUTPUT = 65_536
_GRACE_SECONDS = 2


class Outcome(NamedTuple):
    """Its trimmed output, or else why it gave none."""

    output: str | None
    failure: str = ""
    overflowed: bool = False


def run_command(arguments: list[str], folder: Path, seconds: int) -> Outcome:
    environment = {name: value for name, value in os.environ.items() if name != PASSPHRASE_VARIABLE}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(  # noqa: S603 - the publisher's own command, or one that the reader agreed to
            arguments,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return Outcome(None, f"could not be started ({getattr(error, 'strerror', error)})")
    answer, complaint = _collect(process, process.stdout, is_answer=True), _collect(process, process.stderr)
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        return Outcome(None, f"did not finish within {seconds} seconds")
    finally:
        _end_all(process)
        process.wait()
    try:
        output, last_words = answer.result(_GRACE_SECONDS), complaint.result(_GRACE_SECONDS)
    except TimeoutError:
        return Outcome(None, "left a process of another session holding its output open")
    if len(output) > LONGEST_OUTPUT:
        return Outcome(_text(output[:200]) + f"… (over {LONGEST_OUTPUT:,} bytes)", overflowed=True)
    if status:
        last_line = _text(last_words).rpartition("\n")[2][:200]
        return Outcome(None, f"ended with status {status}" + f" ({last_line})" * bool(last_line))
    return Outcome(_text(output))


def _text(output: bytes) -> str:
    return output.decode(errors="backslashreplace").replace("\r\n", "\n").strip()


def _collect(process: subprocess.Popen[bytes], stream: IO[bytes] | None, *, is_answer: bool = False) -> Future[bytes]:
    """Too long an answer ends the command. Of its errors, only the last are kept."""
    collected: Future[bytes] = Future()

    def read(stream: IO[bytes]) -> None:
        with stream:
            data = stream.read(LONGEST_OUTPUT + 1)
            if is_answer and len(data) > LONGEST_OUTPUT:
                _end_all(process)
            while not is_answer and (more := stream.read(LONGEST_OUTPUT)):
                data = data[-1000:] + more
        collected.set_result(data)

    Thread(target=read, args=[stream], daemon=True).start()
    return collected


def _end_all(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)  # noqa: S603, S607
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
