"""The static site's files."""

import json
import re
from urllib.parse import unquote

import pytest
from registry_support import FAR_FUTURE, METHOD, PROBED, contents, objects, runs

import vac


def page(site, path):
    return (site / path).read_text(encoding="utf-8").partition("<body>")[2]


def board(site):
    return "".join(page(site, path) for path in (site / "boards").iterdir())


def test_names_cannot_steer_a_path_and_every_link_leads_somewhere(registry, owner, tmp_path):
    names = [
        "../../up",
        "/abs",
        "..",
        "a/b",
        "a-b",
        "a b",
        "a\\b",
        "con",
        "index.html",
        "javascript:x",
        "模型",
        "τ-bench",
    ]
    bundle, site = owner.bundle(1), tmp_path / "www/site"
    assert all(registry.submit(bundle, name) for name in names)
    assert registry.site(site) == []
    assert [*site.parent.iterdir()] == [site]
    listed = json.loads((site / "entries.json").read_text())["entries"]
    assert sorted(each["name"] for each in listed) == sorted(names)
    folders = {path.name for path in (site / "entries").iterdir()}
    assert (len(folders), "con" in folders, "a-b" in folders) == (len(names), False, True)
    assert all(re.fullmatch("[a-z0-9_-]+", folder) for folder in folders)
    for path in site.rglob("*.html"):
        for link in re.findall(r'<a [^>]*href="([^"#]+)"', page(site, path)):
            assert (path.parent / unquote(link)).is_file()
    assert vac.verify(site / listed[0]["path"] / "bundle.zip") == vac.verify(bundle)


@pytest.mark.parametrize("word", ["expired", "invalidated", "superseded", "unavailable"])
def test_an_entry_that_no_longer_holds_is_not_shown_as_good(registry, owner, tmp_path, word):
    assert registry.submit(owner.bundle(runs(2, acc=0.8642), PROBED), "acme")

    def shown(at=None):
        faults = registry.site(site := tmp_path / "site", at=at)
        own = page(site, "entries/acme/index.html")
        message = json.loads((site / "entries/acme/badge.json").read_text())["message"]
        assert f">{message}<" in (site / "entries/acme/badge.svg").read_text()
        assert f'"tag {message}"' in page(site, "index.html")
        return message, "0.8642" in board(site), "0.8642" in own, "verdict verified" in own, len(faults)

    assert shown() == ("accepted", True, True, True, 0)
    if word == "unavailable":
        next(path for path in objects(registry) if b'"acc": 0.8642' in path.read_bytes()).write_bytes(b"rot")
    elif word != "expired":
        registry.resolve(registry.challenge("acme", "It is wrong.").id, word, "Agreed.")
    assert shown(FAR_FUTURE if word == "expired" else None) == (word, False, False, False, word == "unavailable")


def test_strangers_change_nothing_on_the_site(registry, owner, stranger, tmp_path):
    assert registry.submit(bundle := owner.bundle(1), "acme")
    registry.site(site := tmp_path / "site", at=FAR_FUTURE)
    before = contents(site)
    for name in ("acme", "slander"):
        assert not registry.submit(stranger.altered(bundle, {"slander": ""}), name)
    registry.site(site, at=FAR_FUTURE)
    assert contents(site) == before


def test_a_challenges_text_waits_for_the_operator(registry, owner, tmp_path):
    assert registry.submit(owner.bundle(1), "acme")
    challenge = registry.challenge("acme", "Unreviewed words.", by="Unchecked name")
    registry.site(site := tmp_path / "site")
    assert "1 open" in page(site, "entries/acme/index.html")
    assert "challenged" not in page(site, "entries/acme/history.html") + board(site)
    assert not any(b"Unreviewed" in data or b"Unchecked" in data for data in contents(site).values())
    registry.resolve(challenge.id, "narrowed", "English only.")
    registry.site(site)
    assert all(text in page(site, "entries/acme/index.html") for text in ("Unreviewed words.", "English only."))
    assert "narrowed" in board(site)


def test_a_board_counts_what_an_earlier_table_excluded(registry, owner, tmp_path):
    method = (
        METHOD.replace('["board"]', '["overall"]')
        + '[tables.overall]\nfrom = "board"\nby = []\ncolumns.all = "mean(score)"'
    )
    assert registry.submit(owner.bundle(runs(1) + runs([1, 2, 3], answered=0), method), "acme")
    registry.site(tmp_path / "site")
    counts = dict(re.findall(r'data-label="(\w+)" data-value="(.*?)"', board(tmp_path / "site")))
    assert counts == {"all": "0.75", "included": "1", "excluded": "0", "upstream": "3", "absent": "0", "outages": "1"}
    assert "1 outage upstream" in page(tmp_path / "site", "entries/acme/index.html")


def test_only_an_empty_folder_or_our_own_site_is_replaced(registry, tmp_path):
    (site := tmp_path / "site").mkdir()
    assert registry.site(site) == registry.site(site) == []
    assert "No entry" in page(site, "index.html")
    (site / "CNAME").write_text("mine")
    (other := tmp_path / "other").mkdir()
    (other / "index.html").write_text("mine")
    before = contents(tmp_path)
    for target in (site, other, other / "index.html", registry.path, registry.path / "site", tmp_path):
        with pytest.raises(vac.VacError, match=r"left alone|change the registry"):
            registry.site(target)
    assert contents(tmp_path) == before
