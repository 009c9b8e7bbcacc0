import errno
import os
import stat
from dataclasses import replace

import pytest

from profiles.errors import TagveilError
from proxy.config.home import Home
from proxy.sites import content_ids
from proxy.sites.vault import Copy, DamagedCopyError, Vault, VaultError
from tagveil import ledger_file

LEDGER = {
    "tagveil_ledger": 1,
    "url": "https://pds.example",
    "account": "did:plc:a",
    "decoys": [],
    "hidden": [],
}


def copy_of(key, text="Hello"):
    picture = f"picture {key}".encode()
    cid = content_ids.of_media(picture)
    record = {"text": text, "embed": {"images": [{"image": {"$type": "blob", "ref": {"$link": cid}}}]}}
    return Copy(key, content_ids.of_record(record), record, {cid: picture})


@pytest.fixture
def vault():
    return Vault(Home().vaults, "did:plc:a")


def contents(vault):
    return [vault.load(*each) for each in vault.held()]


def test_a_second_post_at_one_address_does_not_replace_the_first(vault):
    vault.save(first := copy_of("a"))
    vault.save(second := copy_of("a", "Other"))
    vault.discard("a", second.cid)
    assert contents(vault) == [first]


def test_only_its_owner_can_read_it(vault):
    vault.save(copy_of("a"))
    root = vault.folder.parent
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (root, *root.rglob("*"))} == {0}


def test_every_file_and_folder_is_synced_before_a_save_returns(vault, monkeypatch):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    vault.save(copy_of("a"))
    assert {
        path.stat().st_ino for path in (vault.folder.parent, vault.folder, *vault.folder.rglob("*"))
    } <= synced


@pytest.mark.parametrize(
    "change", [{"media": {}}, {"record": {"text": "Other"}}, {"key": "../a"}, {"cid": "../../a"}]
)
def test_a_copy_that_does_not_match_its_hashes_is_refused(vault, change):
    with pytest.raises(DamagedCopyError):
        vault.save(replace(copy_of("a"), **change))
    assert vault.held() == []


def test_a_copy_is_read_back_from_the_disk(vault, monkeypatch):
    monkeypatch.setattr("proxy.sites.vault.write_private", lambda path, data: path.write_bytes(data[:-1]))
    with pytest.raises(DamagedCopyError):
        vault.save(copy_of("a"))
    assert vault.held() == []


def test_a_full_disk_leaves_nothing_half_written(vault, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(VaultError, match="No space left"):
        vault.save(copy_of("a"))
    assert list(vault.folder.iterdir()) == []


def test_a_copy_is_kept_while_a_delete_may_still_land(vault):
    vault.save(copy := copy_of("a"))
    assert not vault.can_spare("a", copy.cid)
    vault.mark_returning("a", copy.cid)
    assert vault.can_spare("a", copy.cid)
    vault.save(copy)
    assert not vault.can_spare("a", copy.cid)


@pytest.fixture
def saved(vault, tmp_path):
    """A ledger file with two copies, which the vault no longer has."""
    for key in "ab":
        vault.save(copy_of(key))
    assert ledger_file.write(tmp_path / "ledger", LEDGER) == 2
    vault.erase(most=2)
    return tmp_path / "ledger"


@pytest.mark.parametrize(
    "resave", [bytes, lambda data: data.replace(b"\n", b"\r\n"), lambda data: data.replace(b"\n", b"")]
)
def test_the_ledger_file_carries_the_vault(vault, saved, resave):
    saved.write_bytes(resave(saved.read_bytes()))
    assert (ledger_file.read(saved), ledger_file.load_vault(saved)) == (LEDGER, 2)
    assert contents(vault) == [copy_of("a"), copy_of("b")]


def test_a_file_that_holds_the_only_copy_is_not_replaced(saved):
    with pytest.raises(TagveilError, match="Choose another name"):
        ledger_file.write(saved, LEDGER)


@pytest.mark.parametrize(
    ("damage", "cause", "kept"),
    [
        (lambda data: data[:-40], "cut short", "a"),
        (lambda data: data.replace(b"Hello", b"Jello", 1), "1 of the posts", "b"),
    ],
)
def test_a_damaged_ledger_file_says_so_and_gives_what_it_can(vault, saved, damage, cause, kept):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(TagveilError, match=cause):
        ledger_file.load_vault(saved)
    assert contents(vault) == [copy_of(kept)]
