"""What `vac.sync` gives back."""

from pydantic import Field

from vac_verifier.report import Model, Refusal


class LineChange(Model):
    """One rewritten line, without its line end."""

    file: str
    line: int
    before: str
    after: str
    unchecked_text: bool = Field(description="Whether its template has `{_}`, whose text was left as it was.")


class SyncReport(Model):
    """True only if the recipe gives a verified bundle once `changes` are made."""

    written: bool = Field(description="False for a dry run, and when there was nothing to change.")
    changes: list[LineChange] = []
    refusals: list[Refusal] = Field(default=[], description="What `vac bundle` refuses even after the changes.")
    unlisted_refusals: int = 0

    def __bool__(self) -> bool:
        return not self.refusals
