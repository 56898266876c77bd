"""SPEC.md, section 13: a bomb is refused within seconds, under a cap that an honest bundle also fits."""

import sys
from dataclasses import fields
from typing import get_args

import pytest

from capped.bombs import BOMBS, BOUNDED_OTHERWISE
from capped.child import MEMORY_CAP, costs
from refusals.case import Case
from vac import Budget
from vac_verifier.budget import Limit
from vac_verifier.sites import SITES

capped = [pytest.mark.capped, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")]


def test_every_limit_has_a_bomb():
    # `refusals` only shortens the report.
    assert {field.name for field in fields(Budget)} - {"refusals"} == set(get_args(Limit))
    limits = {site for site, (code, *_) in SITES.items() if code == "limit-exceeded"}
    assert {f"limit-{limit.replace('_', '-')}" for limit in get_args(Limit)} <= limits
    assert {bomb.site for bomb in BOMBS} == limits


@pytest.mark.parametrize("bomb", [pytest.param(b, id=b.name, marks=capped) for b in (*BOMBS, *BOUNDED_OTHERWISE)])
def test_the_bomb_is_refused_and_its_twin_is_not(bomb, tmp_path):
    case = Case(bomb.site, bomb.make, bomb.project, twin=bomb.twin)
    twin, cost = costs([case.write(tmp_path / "twin", honest=True), case.write(tmp_path / "bomb")], bomb.limits)
    assert (twin.verdict, twin.refusals) == ("verified", {})
    assert (cost.verdict, cost.refusals) == ("refused", {bomb.site: SITES[bomb.site][0]})
    assert cost.peak < MEMORY_CAP // 2
