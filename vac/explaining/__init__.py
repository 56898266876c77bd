"""`vac explain`: the formulas and the rows behind a number."""

from vac.explaining.model import Explanation
from vac.explaining.run import explain

__all__ = ["Explanation", "explain"]
