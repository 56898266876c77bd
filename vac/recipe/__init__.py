"""`vac.toml`: reading it, and turning it into the method that a manifest holds."""
