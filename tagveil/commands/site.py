"""`tagveil site`."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import typer

from profiles.errors import TagveilError
from proxy.sites import KINDS, site_class
from tagveil.commands.forget import EraseVault, erase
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

_AFFECT_DECOYS = {"mode", "audience", "rate", "max_rate", "strategy", "exclude", "population", "daily_cap"}
_LISTS = ("exclude", "keep_private", "only_public")


@site.command(
    "add", help="Add a site, checking its address. It is only watched until you choose another mode."
)
@site.command("set", help="Change a site's settings. A running proxy follows at once.")
def change(
    context: typer.Context,
    name: SiteName,
    url: Annotated[str | None, typer.Option(help="The address of any page of the site.")] = None,
    kind: Annotated[
        str | None, typer.Option(help=f"One of: {', '.join(KINDS)}. Left out, it is found from the address.")
    ] = None,
    handle: Annotated[
        str | None,
        typer.Option(help="For Bluesky: your handle. Its server is found for you, unless you give --url."),
    ] = None,
    check: Annotated[
        bool, typer.Option(help="--no-check takes --url and --kind on trust, and does not contact the site.")
    ] = True,
    mode: Annotated[str | None, typer.Option(help="off, watch, suggest or forge.")] = None,
    audience: Annotated[str | None, typer.Option(help="Hide from the public, or from the operator.")] = None,
    keep_private: Annotated[
        list[str] | None,
        typer.Option(help='Topics whose new bookmarks are saved as private, with commas. "" clears them.'),
    ] = None,
    only_public: Annotated[
        list[str] | None,
        typer.Option(help='New saves with none of these tags are private. With commas; "" ends the rule.'),
    ] = None,
    poll_minutes: Annotated[
        float | None, typer.Option(help="How often a site with a token is checked for changes.")
    ] = None,
    rate: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE",
            help="The share of all tags that may be decoys, as 0.2 or 20%. "
            "Or auto: the fewest that keep the risk within the threshold.",
        ),
    ] = None,
    max_rate: Annotated[
        str | None, typer.Option(metavar="SHARE", help="The most that --rate auto may come to.")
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
    token_file: Annotated[
        str | None,
        typer.Option(metavar="PATH", help='A file that holds the site\'s API token. "" stops using it.'),
    ] = None,
    gateway_port: Annotated[
        int | None,
        typer.Option(help="The port on 127.0.0.1 that your web server forwards to. 0 removes the gateway."),
    ] = None,
    gateway_to: Annotated[
        str | None, typer.Option(metavar="URL", help="Where the site itself listens, behind the gateway.")
    ] = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    from tagveil.control import call, site_path, site_status

    values, adding = _values(context.params), context.info_name == "add"
    if adding and not (url or kind or handle):
        raise TagveilError(f"Say where the site is: `tagveil site add {name} --url ADDRESS`.")
    if not values:
        raise TagveilError(
            "Say what to change, such as --mode watch. `tagveil site set --help` lists it all."
        )
    after = ({} if adding else site_status(name)) | values
    if url and sys.stdin.isatty() and (user := re.match(r"(\w+://[^/:@]+)(@.*)", url)):
        password = typer.prompt("The web server's password", hide_input=True, err=True)
        after["url"] = f"{user[1]}:{quote(password, safe='')}{user[2]}"
    if (adding and handle) or ("url" in after and (url is not None or kind is not None)):
        found = call(
            "POST",
            "/probe",
            {key: after.get(key) for key in ("url", "kind", "handle", "ca_file")} | {"check": check},
        )
        values |= {"kind": found["kind"], "url": found["url"]}
        if "handle" in found:
            values["handle"] = found["handle"]
        if found["warning"]:
            warn(f"Warning: {found['warning']}")
        if "note" in found:
            warn(found["note"])
    with _naming_flags(name):
        mode = after.get("mode", "").strip().lower()
        if values.keys() & _AFFECT_DECOYS and mode in ("suggest", "forge"):
            # In a script, the flag itself is the user's word.
            asks = sys.stdin.isatty() and not yes
            _show_preview(_preview(name, values, asks=asks, adding=adding))
            if mode == "forge" and asks:
                confirm("Go ahead?")
        result = call("POST" if adding else "PATCH", site_path(name), values)
    saved = result["site"]
    if as_json:
        print_json(saved)
    else:
        where = f", {saved['label']} at {saved['url']}," if adding or "url" in values else ""
        say(f"{name}{where} is in {saved['mode']} mode.")
    if adding and saved["own"] and not token_file:
        warn(_next_step(name, saved["kind"]))
    if values.get("gateway_port"):
        warn(f"Next, tell your web server: `tagveil gateway {name} --for nginx`, or `--for caddy`.")
    if result["certificate_advice"]:
        warn(result["certificate_advice"])


def _values(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The site keys that the flags set."""
    values = {
        key: value
        for key, value in flags.items()
        if key not in ("name", "check", "yes", "as_json") and value not in (None, (), [])
    }
    for key in values.keys() & _LISTS:
        values[key] = [part.strip() for text in values[key] for part in text.split(",") if part.strip()]
    if values.get("only_public") == []:
        values["only_public"] = None
    if values.get("gateway_port") == 0:
        values |= {"gateway_port": None, "gateway_to": None}
    for key in values.keys() & {"ca_file", "token_file"}:
        values[key] = str(Path(values[key]).expanduser().absolute()) if values[key] else None
    for key in values.keys() & {"rate", "max_rate"}:
        if key == "rate" and flags[key].strip().lower() == "auto":
            values[key] = "auto"
            continue
        values[key] = read_rate(flags[key], f"--{key.replace('_', '-')}")
        if not 0 <= values[key] < 1:
            raise TagveilError(
                f"The rate must be at least 0 and below 1, such as 0.2 or 20%, and not {flags[key]}."
            )
    return values


@contextmanager
def _naming_flags(name: str) -> Iterator[None]:
    """The settings name a bad value by its key in config.toml. The user typed a flag."""

    def flag(key: re.Match[str]) -> str:
        return f"--{key[1].replace('_', '-')}: " if key[1] else ""

    try:
        yield
    except TagveilError as error:
        key = rf"sites\.{re.escape(name)}(?:\.(\w+))?\S*: "
        raise TagveilError(re.sub(key, flag, str(error))) from None


def _preview(name: str, values: Mapping[str, Any], *, asks: bool, adding: bool) -> Mapping[str, Any]:
    from tagveil.control import call, showing_activity, site_path

    with nullcontext() if adding else showing_activity(name):
        preview: Mapping[str, Any] = call("POST", site_path(name, "/preview"), values)
        if preview["needs_feeds"]:
            warn(preview["notices"][0])
            if asks:
                confirm("Read the feeds?")
            preview = call("POST", site_path(name, "/preview"), values, {"fetch": True})
    return preview


def _show_preview(preview: Mapping[str, Any]) -> None:
    for notice in preview["notices"]:
        warn(f"- {notice}")
    if preview["samples"]:
        warn(preview["samples_note"])
    for sample in preview["samples"]:
        lines = (sample["title"], sample["url"], f"Tags: {', '.join(sample['tags'])}", sample["notes"])
        warn("  * " + "\n    ".join(filter(None, lines)))


def _next_step(name: str, kind: str) -> str:
    module = site_class(kind)
    if not KINDS[kind].traffic:
        return f"Next, give Tagveil a token: `tagveil site token {name}`\n  {module.token_help}"
    if KINDS[kind].takes_down:
        return f"Next, let Tagveil log in: `tagveil site token {name}`\n  {module.token_help}"
    if not module.takes_token:
        return "Next, run `tagveil browser` and use the site there."
    return (
        f"Next, give Tagveil a token: `tagveil site token {name}`\n  {module.token_help}\n"
        "Or do without one: run `tagveil browser` and use the site there."
    )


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
def remove(name: SiteName, yes: YesFlag = False, erase_vault: EraseVault = False) -> None:
    """Erase a site's local data and its settings. The site itself is not touched."""
    erase(name, yes=yes, remove=True, erase_vault=erase_vault)
    say(f"Removed {name}.")


@site.command()
def token(name: SiteName) -> None:
    """Give Tagveil a site's API token, so that it needs no browser. It is asked for, or read from standard input."""
    from tagveil.control import call, site_path, site_status

    if sys.stdin.isatty():
        found = site_status(name)
        if found["takes_token"]:
            warn(found["token_help"])
        secret = typer.prompt("App password" if found["handle"] else "API token", hide_input=True, err=True)
    else:
        secret = sys.stdin.readline()
    if not secret.strip():
        raise TagveilError("No token was given. Type it at the prompt, or pipe it in.")
    say(call("PUT", site_path(name, "/token"), {"token": secret.strip()})["message"])
