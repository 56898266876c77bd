"""Every place where a number is shown."""

from vac_verifier.budget import Meter
from vac_verifier.bundle.method import TextSurface
from vac_verifier.checks.summary_surface import SummaryCheck, list_uncompared
from vac_verifier.checks.text_surface import TextCheck
from vac_verifier.derive.lineage import Lineage
from vac_verifier.derive.plan import Plan
from vac_verifier.refusals import Findings

SurfaceCheck = TextCheck | SummaryCheck


def plan_surfaces(plan: Plan, meter: Meter, findings: Findings) -> dict[int, SurfaceCheck]:
    """The surfaces that fit the method, by their place in it."""
    checks: dict[int, SurfaceCheck] = {}
    lineage = Lineage(plan, meter)
    for index, surface in enumerate(plan.method.surfaces):
        where = f"surfaces[{index}]"
        meter.charge("expression_nodes", 1, where)
        with findings.attempt():
            checks[index] = (
                TextCheck(surface, plan, meter, where)
                if isinstance(surface, TextSurface)
                else SummaryCheck(surface, plan, lineage, where)
            )
    list_uncompared([check for check in checks.values() if isinstance(check, SummaryCheck)], plan, findings)
    return checks
