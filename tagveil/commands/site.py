"""`tagveil site`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from profiles.errors import TagveilError
from proxy.sites import KINDS
from tagveil.commands.forget import erase
from tagveil.terminal import (
    JsonFlag,
    SiteName,
    YesFlag,
    confirm,
    print_json,
    print_table,
    read_rate,
    say,
    warn,
)

app = typer.Typer()
site = typer.Typer(help="Add, list, change and remove sites.", no_args_is_help=True)
app.add_typer(site, name="site")

_AFFECT_DECOYS = {"mode", "audience", "rate", "strategy", "exclude", "population", "daily_cap"}


@site.command("add", help="Add a site. It is only watched until you choose another mode.")
@site.command("set", help="Change a site's settings. A running proxy follows at once.")
def change(
    context: typer.Context,
    name: SiteName,
    kind: Annotated[str | None, typer.Option(help=f"One of: {', '.join(KINDS)}.")] = None,
    url: Annotated[str | None, typer.Option(help="The site's address, with any sub-path.")] = None,
    mode: Annotated[str | None, typer.Option(help="off, watch, suggest or forge.")] = None,
    audience: Annotated[str | None, typer.Option(help="Hide from the public, or from the operator.")] = None,
    rate: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="The share of all tags that may be decoys, as 0.2 or 20%."),
    ] = None,
    strategy: Annotated[str | None, typer.Option(help="optimised, tmn or uniform.")] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(help='Categories that decoys must not use, with commas. "" clears them.'),
    ] = None,
    population: Annotated[str | None, typer.Option(help="The bundled population, such as delicious.")] = None,
    daily_cap: Annotated[int | None, typer.Option(help="The most decoy bookmarks in 24 hours.")] = None,
    own: Annotated[
        bool | None,
        typer.Option("--own/--no-own", help="--no-own reads someone else's site for the population."),
    ] = None,
    ca_file: Annotated[Path | None, typer.Option(help="The CA of a home server, as PEM.")] = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    from tagveil.control import call, site_path, site_status

    values: dict[str, Any] = {
        key: value
        for key, value in context.params.items()
        if key not in ("name", "yes", "as_json", "exclude", "ca_file") and value is not None
    }
    if exclude:
        values["exclude"] = [part.strip() for text in exclude for part in text.split(",") if part.strip()]
    if ca_file:
        values["ca_file"] = str(ca_file.expanduser().absolute())
    if rate is not None:
        values["rate"] = read_rate(rate)
        if not 0 <= values["rate"] < 1:
            raise TagveilError(
                f"The rate must be at least 0 and below 1, such as 0.2 or 20%, and not {rate}."
            )
    adding = context.info_name == "add"
    if not adding:
        if not values:
            raise TagveilError(
                "Say what to change, such as --mode watch. `tagveil site set --help` lists it all."
            )
        mode = mode or site_status(name)["mode"]
    mode = mode and mode.strip().lower()
    if values.keys() & _AFFECT_DECOYS and mode in ("suggest", "forge"):
        for notice in call("POST", site_path(name, "/preview"), values)["notices"]:
            warn(f"- {notice}")
        # In a script, the flag itself is the user's word.
        if mode == "forge" and sys.stdin.isatty() and not yes:
            confirm("Go ahead?")
    result = call("POST" if adding else "PATCH", site_path(name), values)
    if result["certificate_advice"]:
        warn(result["certificate_advice"])
    if as_json:
        print_json(result["site"])
    else:
        say(f"{name} is in {result['site']['mode']} mode.")


@site.command("list")
def list_sites(as_json: JsonFlag = False) -> None:
    """List the sites and their settings."""
    from proxy.config import file as config_file
    from proxy.config.home import Home

    sites = config_file.load(Home()).sites
    if as_json:
        print_json({name: each.model_dump(mode="json") for name, each in sites.items()})
    elif sites:
        print_table(
            ["Name", "Kind", "URL", "Mode", "Audience", "Rate", "Strategy"],
            [
                (name, each.kind, each.url, each.mode, each.policy.audience, each.rate, each.strategy)
                for name, each in sites.items()
            ],
        )
    else:
        say("No sites yet. Add one with `tagveil site add`.")


@site.command()
def remove(name: SiteName, yes: YesFlag = False) -> None:
    """Erase a site's local data and its settings. The site itself is not touched."""
    erase(name, yes=yes, remove=True)
    say(f"Removed {name}.")


@site.command()
def token(name: SiteName) -> None:
    """Keep a site's API token in the system keyring. It is asked for, or read from standard input."""
    from proxy.config import file as config_file
    from proxy.config.home import Home
    from proxy.config.site_tokens import keep_token
    from proxy.sites import site_class
    from tagveil.control import call, site_path

    settings = config_file.load(Home()).site(name)
    secret = (
        typer.prompt("API token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    )
    if not secret.strip():
        raise TagveilError("No token was given. Type it at the prompt, or pipe it in.")
    site_class(settings.kind)(settings.url).token_login(secret.strip())  # refuses one that cannot be right
    keep_token(name, settings.url, secret.strip())
    call("POST", site_path(name, "/refresh"))
    say(f"The token for {name} is in your keyring. `tagveil forget {name}` removes it.")
