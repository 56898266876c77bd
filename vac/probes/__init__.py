"""Running probes. Only `vac probe` does."""
