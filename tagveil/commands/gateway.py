"""`tagveil gateway`."""

from typing import Annotated

import typer

from profiles.errors import TagveilError
from proxy.gateway import web_servers
from tagveil.terminal import JsonFlag, SiteName, print_json, say, warn

app = typer.Typer()


@app.command()
def gateway(
    name: SiteName,
    server: Annotated[
        web_servers.WebServer | None,
        typer.Option(
            "--for", case_sensitive=False, help="Print what to put in this web server's configuration."
        ),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Try whether the site's public address passes through Tagveil.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Put Tagveil between your web server and your site, so that it covers every device."""
    if check == bool(server):
        raise TagveilError("Give one of --for nginx, --for caddy and --check.")
    if server:
        _print_part(name, server, as_json)
    else:
        _check(name, as_json)


def _print_part(name: str, server: web_servers.WebServer, as_json: bool) -> None:
    from proxy.config import file as config_file
    from proxy.config.home import Home

    site = config_file.load(Home()).site(name)
    if site.gateway_port is None or site.gateway_to is None:
        raise web_servers.no_gateway(name)
    text = web_servers.for_site(server, name, site.url, site.gateway_port, site.gateway_to)
    if as_json:
        print_json({"configuration": text})
    else:
        print(text, end="")
    warn(f"Reload {server} with that in place, then run `tagveil gateway {name} --check`.")


def _check(name: str, as_json: bool) -> None:
    from tagveil.control import call, site_path

    checked = call("POST", site_path(name, "/gateway/check"))
    if as_json:
        print_json(checked)
    else:
        say("\n".join(checked["proved"]))
    if not checked["guards_saves"]:
        warn(
            "No rule keeps new saves private yet. Protect a matter, or choose topics: "
            f"`tagveil site set {name} --keep-private health`."
        )
