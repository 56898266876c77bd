"""The obligations that a bundle breaks."""

from contextlib import contextmanager

from naive import Refusal


class Uncovered(Exception):
    """This checker cannot tell."""


class Findings(set):
    @contextmanager
    def step(self):
        """A refusal ends the step, and the run goes on."""
        try:
            yield
        except Refusal as refusal:
            self.update(refusal.args)

    def note(self, holds, obligation):
        if not holds:
            self.add(obligation)


def demand(holds, obligation):
    if not holds:
        raise Refusal(obligation)


@contextmanager
def refusing(obligation, *errors):
    try:
        yield
    except errors as error:
        raise Refusal(obligation) from error


def distinct(items):
    items = list(items)
    return len(set(items)) == len(items)
