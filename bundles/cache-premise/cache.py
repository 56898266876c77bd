"""The service's cache namespace, which the probe reads live."""

KEYS = ["prompt", "model"]


def cache_key(request: dict[str, str]) -> tuple[str, ...]:
    return tuple(request[key] for key in KEYS)
