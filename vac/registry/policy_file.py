"""A policy as the TOML file that its operator goes on to edit."""

import json
from typing import Any

from vac.registry.policy import Policy

_HEADER = "# Read at each submission. docs/registry.md lists the keys.\n"


def policy_text(policy: Policy) -> str:
    settings = policy.model_dump(exclude_none=True)
    return _HEADER + "".join(f"{key} = {_value(value)}\n" for key, value in settings.items() if _is_set(policy, key))


def _is_set(policy: Policy, key: str) -> bool:
    """The switches are always written, so that the file shows what is allowed."""
    return isinstance(getattr(policy, key), bool) or key in policy.model_fields_set


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_value(key)} = {_value(each)}" for key, each in value.items()) + "}"
    # JSON's spelling is TOML's, but for this one character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
