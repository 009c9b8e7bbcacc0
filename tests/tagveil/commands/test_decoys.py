from tests.support.helpers import tagveil


def test_a_purge_lists_a_changed_decoy_and_deletes_it_only_when_told_to(scene):
    changed, *rest = scene.forge()
    tags = " ".join([*changed["tags"], "favourite"])
    scene.elsewhere.save(
        changed["url"], tags, changed["title"], notes=changed["description"], id=changed["id"]
    )
    said = tagveil("decoys", "purge", "links", "--yes").stdout
    assert f"Deleted {len(rest)} decoy" in said
    assert all(part in said for part in ("1 changed decoy is still", "tags added: favourite", "--changed"))
    assert [each["url"] for each in scene.decoys_on_site()] == [changed["url"]]
    assert "still" not in tagveil("decoys", "purge", "links", "--yes", "--changed").stdout
    assert scene.decoys_on_site() == []
