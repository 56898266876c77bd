"""The error that is not a verdict."""

from collections.abc import Iterator
from contextlib import contextmanager


class VacError(Exception):
    """The job could not be run. This says nothing about any bundle."""


@contextmanager
def system_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise VacError(f"{error.filename}: {error.strerror}." if error.filename else str(error)) from error
