"""`tagveil forget`."""

import typer

from tagveil.terminal import SiteName, YesFlag, confirm, say, warn

app = typer.Typer()


@app.command()
def forget(name: SiteName, yes: YesFlag = False) -> None:
    """Erase all that Tagveil has stored about a site. The site itself is not touched."""
    erase(name, yes=yes, remove=False)
    say(
        f"Erased. Unless {name} is off, your next login reads its history again. `tagveil site remove` drops it."
    )


def erase(name: str, *, yes: bool, remove: bool) -> None:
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
    if hidden := site["hiding"]["hidden"]:
        warn(
            f"The {hidden:,} bookmark(s) that Tagveil hid stay private, and `tagveil unhide` will no longer know "
            f"them. To keep that record, first run `tagveil decoys export {name} FILE`."
        )
    if pending := site["hiding"]["pending"]:
        warn(
            f"Warning: {pending:,} bookmark(s) were still to be hidden or published, and will be left as they are."
        )
    if not yes:
        confirm(f"Erase the local data of {name}?")
    if site_class(site["kind"]).takes_token:
        Secret.token(Home(), name, site["url"]).remove()
    call("POST", site_path(name, "/forget"), query={"strand_decoys": bool(on_site), "remove": remove})
