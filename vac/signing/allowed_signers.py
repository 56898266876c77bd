"""OpenSSH's allowed_signers format. Each option is honoured, or its line trusts nobody."""

import base64
import re
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from vac.errors import VacError
from vac_verifier.checks.signature import Signer, fingerprint
from vac_verifier.values import instant

NAMESPACE = "vac"
_FIELD = re.compile(r'(?:[^\s"]|"[^"]*")+')
_OPTION = re.compile(r'(?:[^,"]|"[^"]*")+')
_KEY_TYPE = re.compile(r"(ssh|ecdsa|sk)-[\w@.-]+")
_TIME_FORMATS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def read_signers(path: Path, now: int) -> list[Signer]:
    try:
        return parse_signers(path.read_text(encoding="utf-8-sig"), str(path), now)
    except UnicodeError as error:
        raise VacError(f"{path} is not UTF-8 text.") from error


def parse_signers(text: str, name: str, now: int) -> list[Signer]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()[:1] not in ("", "#")]
    return [_signer(line, f"{name}:{number}", now) for number, line in lines]


def _signer(line: str, where: str, now: int) -> Signer:
    principals, *fields = _FIELD.findall(line) or [""]
    options = [] if not fields or _KEY_TYPE.fullmatch(fields[0]) else _OPTION.findall(fields.pop(0))
    try:
        kind, text = fields[:2]
        key = base64.b64decode(text, validate=True)
        if not key.startswith(len(kind).to_bytes(4, "big") + kind.encode()):
            raise ValueError(kind)
    except ValueError as error:
        raise VacError(
            f"{where}: write a name, any options, and the key: `you@example.org ssh-ed25519 AAAA…`."
        ) from error
    objections = [objection for option in options if (objection := _objection(option, now))]
    return Signer(principals.replace('"', ""), fingerprint(key), " and ".join(objections) or None)


def _objection(option: str, now: int) -> str | None:
    name, _, value = option.partition("=")
    name, value = name.lower(), value.strip('"')
    if name == "cert-authority":
        return "only as a certificate authority, and vac takes no certificates"
    if name == "namespaces":
        matching = [p for p in value.split(",") if fnmatchcase(NAMESPACE, p.removeprefix("!").replace("[", "[[]"))]
        return None if matching and not any(p[0] == "!" for p in matching) else f"not for the namespace `{NAMESPACE}`"
    if name in ("valid-after", "valid-before") and (bound := _moment(value)) is not None:
        holds = now >= bound if name == "valid-after" else now <= bound
        return None if holds else f"only {name.removeprefix('valid-')} {value}"
    return f"with the option `{option}`, which vac cannot honour"


def _moment(text: str) -> int | None:
    """Local time, unless it ends in Z."""
    digits = text.upper().removesuffix("Z")
    try:
        moment = datetime.strptime(digits, _TIME_FORMATS[len(digits)])  # noqa: DTZ007
        return instant(moment.astimezone() if digits == text else moment.replace(tzinfo=UTC))
    except (KeyError, ValueError, OverflowError):
        return None
