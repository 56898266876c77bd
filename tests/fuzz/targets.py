"""Each target takes any bytes, asserts what must hold of them, and returns whether they were accepted."""

from collections.abc import Callable
from typing import NamedTuple

from fuzz import containers, names, recipes, rows, surfaces


class Target(NamedTuple):
    check: Callable[[bytes], bool]
    seeds: Callable[[], list[bytes]]


TARGETS = {
    "paths": Target(names.paths, names.path_seeds),
    "globs": Target(names.globs, names.glob_seeds),
    "recipe-paths": Target(recipes.path, recipes.path_seeds),
    "expressions": Target(recipes.expression, recipes.expression_seeds),
    "templates": Target(surfaces.template, surfaces.template_seeds),
    "manifest": Target(containers.manifest, containers.manifest_seeds),
    "zip": Target(containers.zip_file, containers.zip_seeds),
    "tar": Target(containers.tar_file, containers.tar_seeds),
    "csv": Target(rows.csv_file, rows.csv_seeds),
    "parquet": Target(rows.parquet_file, rows.parquet_seeds),
}
