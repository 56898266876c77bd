"""A second checker of `vac-bundle/1`, written from SPEC.md and the manifest's schema. It shares no code with `vac`.

It is a test that those two are enough, and no verifier: it holds whole bundles in memory, and its report is a verdict.
"""
