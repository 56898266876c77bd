"""Pinned bytes to typed columns, one reader a format."""
