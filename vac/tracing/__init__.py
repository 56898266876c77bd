"""Going back over a verified bundle: what `explain`, `diff`, `sync` and the hints share."""
