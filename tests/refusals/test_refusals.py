import pytest

from refusals import all_cases
from vac_verifier.sites import SITES

CASES = all_cases()


def test_every_site_has_a_case():
    assert {case.site for _, case in CASES} == set(SITES)


def test_a_flaw_that_a_bundle_can_have_is_tested_in_a_bundle():
    in_bundles = {case.site for _, case in CASES if not case.in_recipe}
    assert {SITES[site][1][:3] for site in SITES.keys() - in_bundles} == {"PUB"}


def test_each_case_has_an_id_of_its_own():
    ids = [case.id for _, case in CASES]
    assert [each for each in ids if ids.count(each) > 1] == []


@pytest.mark.parametrize(("code", "case"), CASES, ids=[case.id for _, case in CASES])
def test_the_flaw_is_refused_and_its_twin_is_not(code, case, tmp_path):
    twin = case.judge(tmp_path / "honest", honest=True)
    assert (bool(twin), twin.refusals) == (True, [])

    report = case.judge(tmp_path / "flawed")
    assert not report, "wrong verdict: verified"
    expected = {case.site: code} | {site: SITES[site][0] for site in case.also}
    assert {refusal.site: refusal.code for refusal in report.refusals} == expected, f"wrong reasons: {report.refusals}"
    assert all(refusal.where and refusal.message and refusal.hint for refusal in report.refusals)
    assert case.says in " ".join(f"{r.where} {r.message} {r.hint}" for r in report.refusals)
