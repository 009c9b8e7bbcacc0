from proxy.mirror.ledger_file import LedgerFile, import_ledger
from proxy.store import ledger
from tests.support.posts import entry_for, page


def test_a_file_is_no_way_to_have_something_posted(tx):
    decoys = [entry_for(page(state), state, chosen=True) for state in ("accepted", "unconfirmed")]
    import_ledger(tx, "u", LedgerFile(tagveil_ledger=1, url="u", account=None, decoys=decoys))
    assert [(entry.state, entry.chosen) for entry in ledger.entries(tx)] == [("unconfirmed", False)]
