"""Fuzz targets for the parsers. `python -m fuzz NAME`, with tests/ on the path, runs one under atheris."""
