"""The JSON Schemas of recipe, manifest and report. `python -m vac.schemas DIR` writes them."""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import DictSchema

from vac.recipe.model import Recipe
from vac_verifier.bundle import manifest
from vac_verifier.report import Report, Results


class Manifest(manifest.Manifest):
    """`vac.json`. A member that has its default value is left out, except under `results`."""

    results: Results  # type: ignore[assignment]


class _Closed(GenerateJsonSchema):
    """pydantic refuses a key that does not fit its pattern, but its schema lets one through."""

    def dict_schema(self, schema: DictSchema) -> dict[str, Any]:
        made = super().dict_schema(schema)
        return made | {"additionalProperties": False} if "patternProperties" in made else made


def schemas() -> dict[str, str]:
    """The text of each, by file name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{model.__name__.lower()}.schema.json": json.dumps(
            dialect | model.model_json_schema(schema_generator=_Closed), indent=2
        )
        + "\n"
        for model in (Recipe, Manifest, Report)
    }


if __name__ == "__main__":
    for name, text in schemas().items():
        (Path(sys.argv[1]) / name).write_text(text, encoding="utf-8", newline="\n")
