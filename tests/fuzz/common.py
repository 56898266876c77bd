from functools import wraps

from vac_verifier.refusals import Refused


def text_of(data):
    return data.decode(errors="replace")


def encoded(*texts):
    return [text.encode() for text in texts]


def may_refuse(target):
    """A refusal that can be reported is the one error that a target may meet."""

    @wraps(target)
    def check(data):
        try:
            return target(data)
        except Refused as refused:
            refusal = refused.refusal
        assert refusal.message
        return False

    return check


def unrefused(function, *arguments, **options):
    """For what must be accepted, within a target that may meet a refusal elsewhere."""
    try:
        return function(*arguments, **options)
    except Refused as refused:
        raise AssertionError(arguments) from refused
