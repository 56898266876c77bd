"""Containers, safe paths, digests and the manifest."""
