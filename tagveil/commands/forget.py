"""`tagveil forget`."""

from typing import Annotated

import typer

from profiles.errors import TagveilError
from profiles.phrases import counted
from tagveil.terminal import SiteName, YesFlag, confirm, say, warn

app = typer.Typer()

EraseVault = Annotated[
    bool, typer.Option("--erase-vault", help="Also erase the only copy of the posts that were taken down.")
]


@app.command()
def forget(name: SiteName, yes: YesFlag = False, erase_vault: EraseVault = False) -> None:
    """Erase all that Tagveil has stored about a site. The site itself is not touched."""
    erase(name, yes=yes, remove=False, erase_vault=erase_vault)
    say(
        f"Erased. Unless {name} is off, your next login reads its history again. `tagveil site remove` drops it."
    )


def erase(name: str, *, yes: bool, remove: bool, erase_vault: bool) -> None:
    from proxy.config.home import Home
    from proxy.config.site_tokens import Secret
    from proxy.sites import site_class
    from tagveil.control import call, site_path, site_status

    site = site_status(name)
    if on_site := sum(site["decoys"].get(state, 0) for state in ("posted", "sending")):
        warn(
            f"Warning: {on_site} decoys are still on {name}, and can no longer be purged once it is forgotten. "
            f"First run `tagveil decoys purge {name}`, or `tagveil decoys export {name} FILE`."
        )
    hidden = site["hiding"]["hidden"]
    if hidden and not site["hiding"]["takes_down"]:
        warn(
            f"The bookmarks that Tagveil hid ({hidden:,}) stay private, and `tagveil unhide` will no longer know "
            f"them. To keep that record, first run `tagveil decoys export {name} FILE`."
        )
    if pending := site["hiding"]["pending"]:
        warn(
            f"Warning: the bookmarks still to be hidden or published ({pending:,}) will be left as they are."
        )
    if not yes:
        confirm(f"Erase the local data of {name}?")
    posts = _agree_to_lose_vault(name, yes=yes, erase_vault=erase_vault)
    if site_class(site["kind"]).takes_token:
        Secret.token(Home(), name, site["url"]).remove()
    call(
        "POST",
        site_path(name, "/forget"),
        query={"strand_decoys": bool(on_site), "remove": remove, "erase_vault": posts},
    )


def _agree_to_lose_vault(name: str, *, yes: bool, erase_vault: bool) -> int:
    """Return how many posts that is. `--yes` alone never agrees to it."""
    from tagveil.control import call, site_path

    posts: int = call("GET", site_path(name, "/vault"))["posts"]
    if posts and not erase_vault:
        warn(
            f"Warning: the vault holds the only copy of {counted(posts, 'post')} that Tagveil took down. To keep "
            f"them, first run `tagveil unhide {name} --all`, or `tagveil decoys export {name} FILE`."
        )
        way_out = "To erase the vault too, add --erase-vault."
        if yes:
            raise TagveilError(f"Nothing was changed. {way_out}")
        confirm(f"Erase {counted(posts, 'post')} for good?", way_out)
    return posts
