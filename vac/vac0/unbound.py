"""What a 0.x manifest states, and its format has no way to check."""

from vac.vac0.manifest import MEMBERS, Manifest
from vac.vac0.values import as_array, as_object, listing
from vac_verifier.values import quote, shorten

_PROSE = "claim.capability", "claim.scope", "claim.limitations"
_SECTIONS = "claim", "subject", "protocol", "results", "replay"

ALWAYS = [
    "That the rows are true, and that none were dropped or repeated: this format declares no population.",
    "The replay commands were not run, and nothing shows that they would produce these files.",
    "Who issued the bundle, and every field of its files that no profile reads.",
]


def numerals_in_prose(manifest: Manifest) -> list[str]:
    found = []
    for path in _PROSE:
        value = manifest.get(path)
        words = (word for text in as_array(value) or [value] if isinstance(text, str) for word in text.split())
        numerals = [word.strip("()[],;:.") for word in dict.fromkeys(words) if any(map(str.isnumeric, word))]
        if numerals:
            found.append(f"`{path}` says {listing([*map(quote, dict.fromkeys(numerals))])}")
    return [f"Numerals in prose are compared with nothing: {'; '.join(found)}."] if found else []


def unread_members(manifest: Manifest, stamps_read: set[str]) -> list[str]:
    paths = [key for key in manifest.raw if key not in MEMBERS or "." in key]
    paths += (p for name in _SECTIONS for key in as_object(manifest.get(name)) if (p := f"{name}.{key}") not in MEMBERS)
    for at, entry in enumerate(as_array(manifest.get("evidence"))):
        paths += (f"evidence[{at}].{key}" for key in as_object(entry) if key not in ("path", "sha256"))
    paths += (f"protocol.hashes.{key}" for key in manifest.hashes if key not in stamps_read)
    named = [f"`{shorten(path)}`" for path in paths]
    return [f"Nothing reads these members of the manifest: {listing(named)}."] if paths else []
