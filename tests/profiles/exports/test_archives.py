import zipfile

import pytest

from profiles.errors import TagveilError
from profiles.exports import files, read_export
from profiles.exports.reading import read_source
from tests.support import tool_exports
from tests.support.export_files import netscape, post, save, zipped

PASSWORDS = "Title,URL,Username,Password,Notes,OTPAuth\nBank,https://bank.example,me,hunter2,,\n"


@pytest.fixture
def opened(monkeypatch):
    names, real = set(), zipfile.ZipFile.open

    def spy(archive, member, mode="r", *args, **options):
        if mode == "r":
            names.add(member.filename)
        return real(archive, member, mode, *args, **options)

    monkeypatch.setattr(zipfile.ZipFile, "open", spy)
    return names


@pytest.mark.parametrize("read", [read_export, read_source])
@pytest.mark.parametrize(
    "names",
    [
        ("Bookmarks.html", "Passwords.csv", "History.json"),
        ("Export/Signets.html", "Export/Mots de passe.csv", "Export/Historique.json"),
    ],
)
def test_only_safaris_bookmarks_are_opened_in_any_language(tmp_path, opened, read, names):
    page = netscape([post(1)]).replace("TITLE>", "Title>")
    path = save(tmp_path, zipped(dict(zip(names, (page, PASSWORDS, "[{]"), strict=True))))
    assert (read(path).posts, opened) == ([post(1)], {names[0]})


def test_passwords_stay_shut_when_there_are_no_bookmarks(tmp_path, opened):
    with pytest.raises(TagveilError, match="not a bookmark export"):
        read_export(save(tmp_path, zipped({"Passwords.csv": PASSWORDS})))
    assert not opened


def test_mastodons_media_stays_packed_and_counts_towards_no_limit(tmp_path, opened, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    members = {"outbox.json": tool_exports.mastodon_outbox([post(1)]), "likes.json": " " * 20_000}
    path = save(tmp_path, zipped(members | {"media_attachments/film.mp4": bytes(range(256)) * 5000}, 0))
    assert (len(read_export(path).posts), opened) == (1, {"outbox.json"})


def test_a_zip_over_the_limit_is_refused_before_anything_is_unpacked(tmp_path, opened, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    with pytest.raises(TagveilError, match="ZIP unpacks"):
        read_export(save(tmp_path, zipped({"outbox.json": " " * 20_000})))
    assert not opened
