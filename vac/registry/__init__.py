"""A registry of entries: it accepts, holds or refuses each submission, and says why. See docs/registry.md."""
