"""`tagveil browser`, and the commands for connecting a browser of your own."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from profiles.errors import TagveilError
from proxy.gateway.web_servers import WebServer, for_dashboard
from tagveil.terminal import say, warn

if TYPE_CHECKING:
    from proxy.config.home import Home, Ports

app = typer.Typer()


def _running() -> "tuple[Home, Ports]":
    from proxy.config.home import Home

    home = Home()
    if ports := home.running():
        return home, ports
    raise TagveilError("This needs the proxy. Start it with `tagveil run`, or use `tagveil browser`.")


def _mention_authorities(home: "Home") -> None:
    from proxy.config import certificates
    from proxy.config import file as config_file

    hosts = config_file.load(home).hosts()
    if hosts and not home.running():  # which would have done this
        certificates.ensure_ca(home, hosts)
    for authority in certificates.authorities(home):
        warn(certificates.how_to_trust(authority))


@app.command()
def browser(
    extra: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGUMENTS]", help="Passed on to the browser.")
    ] = None,
    use: Annotated[
        str | None, typer.Option(metavar="BROWSER", help="chromium, firefox, or the path of either.")
    ] = None,
    folder: Annotated[Path | None, typer.Option(help="Keep the profile here, not in Tagveil's home.")] = None,
) -> None:
    """Open a separate browser profile that is already set up. Starts the proxy if need be."""
    from proxy.config.home import Home
    from tagveil.browser.launch import run_browser

    run_browser(Home(), use, folder, extra or [])


@app.command()
def dashboard(
    only_print: Annotated[bool, typer.Option("--print", help="Print the link without opening it.")] = False,
    phone: Annotated[
        bool, typer.Option("--phone", help="Show a QR code that pairs a phone instead.")
    ] = False,
    server: Annotated[
        WebServer | None,
        typer.Option(
            "--for", case_sensitive=False, help="Print the web server's part for publishing it instead."
        ),
    ] = None,
) -> None:
    """Open the dashboard in your usual browser."""
    import webbrowser

    from proxy.config.pairing import dashboard_link, start_page

    if server:
        _print_published(server)
        return
    home, ports = _running()
    if phone:
        _show_qr_code(home)
        return
    say(dashboard_link(home, ports.dashboard))
    warn("That link works once, within five minutes.")
    if not only_print:
        webbrowser.open(start_page(home, ports.dashboard, home.data))


def _print_published(server: WebServer) -> None:
    from proxy.config import file as config_file
    from proxy.config.home import Home
    from proxy.config.pairing import UNPUBLISHED

    settings = config_file.load(Home()).dashboard
    if settings.url is None:
        raise TagveilError(UNPUBLISHED)
    if not settings.port:
        raise TagveilError("Your web server needs a fixed port. Set one under [dashboard] in config.toml.")
    print(for_dashboard(server, settings.url, settings.port), end="")


def _show_qr_code(home: "Home") -> None:
    import segno

    from proxy.config import file as config_file
    from proxy.config.pairing import phone_link

    link = phone_link(home, config_file.load(home).dashboard)
    segno.make_qr(link).terminal(sys.stderr)  # in colours of its own, so that it scans on any background
    say(link)
    warn("Point the phone's camera at the code. It works once, within five minutes.")


@app.command()
def pair(
    revoke: Annotated[
        bool, typer.Option("--revoke", help="Unpair every extension and phone instead.")
    ] = False,
) -> None:
    """Print a one-time code that pairs the extension."""
    from proxy.config.home import Home
    from proxy.config.pairing import new_code, unpair_all

    if revoke:
        say(
            f"Unpaired every extension and phone ({unpair_all(Home())}). "
            "Other dashboards are signed out when Tagveil restarts."
        )
        return
    home, ports = _running()
    say(new_code(home, ports.dashboard))
    warn("Type it into the extension's popup. It works once, within five minutes.")
    _mention_authorities(home)


@app.command()
def pac() -> None:
    """Print the address of the PAC file, which routes your sites without the extension."""
    from proxy.config import file as config_file
    from proxy.config.other_proxies import refuse_to_bypass
    from tagveil.control import call

    home, ports = _running()
    refuse_to_bypass(config_file.load(home), ports.proxy)
    routes = call("GET", "/routes")
    say(routes["pac_url"])
    warn(
        "Give it to your browser as its automatic proxy configuration URL. Keep it private: it lists your sites."
    )
    warn("It cannot route a site on localhost; `tagveil browser` can.")
    _mention_authorities(home)
    if routes["upstream"]:
        warn(
            "A browser that starts while Tagveil is stopped gets no PAC file and connects directly. If it must "
            f"never go round {routes['upstream']}, set its HTTP and HTTPS proxy to 127.0.0.1:{ports.proxy} instead."
        )


@app.command()
def extension(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder, or an earlier copy to update.")],
    firefox: Annotated[bool, typer.Option("--firefox", help="For Firefox, not Chromium.")] = False,
) -> None:
    """Write the extension to a folder, to load in your own browser."""
    from proxy.config.home import Home
    from tagveil.browser.extension_files import write_extension

    if folder.exists() and any(folder.iterdir()) and not (folder / "tagveil.js").exists():
        raise TagveilError(f"{folder} holds other files. Name a new or empty folder.")
    write_extension(folder, "firefox" if firefox else "chromium")
    if firefox:
        say(
            f'Open about:debugging, "This Firefox", "Load Temporary Add-on", and choose {folder / "manifest.json"}.'
        )
    else:
        say(
            f'Open chrome://extensions, switch on "Developer mode", press "Load unpacked" and choose {folder}.'
        )
    say("Pin it to the toolbar to see its badge. Then run `tagveil pair` for its code.")
    _mention_authorities(Home())
