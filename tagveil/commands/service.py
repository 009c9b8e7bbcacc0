"""`tagveil service`."""

import typer

from tagveil.terminal import say

app = typer.Typer()
group = typer.Typer(help="Start the proxy at login.", no_args_is_help=True)
app.add_typer(group, name="service")


@group.command()
def install() -> None:
    """Install and start a systemd user unit."""
    from proxy.config.home import Home
    from tagveil import service

    started = service.install(Home())
    say(f"Installed {service.unit_path()}. Tagveil will start whenever you log in.")
    if started:
        say(f"It is starting now. `journalctl --user -u {service.UNIT}` shows its messages.")
    else:
        say(f"It is running already. Once that one stops: systemctl --user start {service.UNIT}")


@group.command()
def remove() -> None:
    """Stop the unit and remove it. Your data and decoys stay."""
    from tagveil import service

    if service.remove():
        say(
            "Tagveil no longer starts at login. A browser that uses it cannot reach your sites until it runs."
        )
    else:
        say("The service is not installed.")
