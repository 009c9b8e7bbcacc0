"""`tagveil service`."""

import typer

from tagveil.terminal import say

app = typer.Typer()
group = typer.Typer(help="Keep Tagveil running in the background.", no_args_is_help=True)
app.add_typer(group, name="service")


@group.command()
def install() -> None:
    """Install and start a systemd user unit. It starts at login or, with no desktop, with the machine."""
    from proxy.config.home import Home
    from tagveil import service

    installed = service.install(Home())
    when = (
        "with this machine, and keep running when you log out" if installed.at_boot else "whenever you log in"
    )
    say(f"Installed {service.unit_path()}. Tagveil will start {when}.")
    if installed.tokens_for:
        say(
            f"This shell's API token for {', '.join(installed.tokens_for)} is now in {service.tokens_path()}, "
            "which only you can read."
        )
    if installed.started:
        say(f"It is starting now. `journalctl --user -u {service.UNIT}` shows its messages.")
    else:
        say(f"It is running already. Once that one stops: systemctl --user start {service.UNIT}")


@group.command()
def remove() -> None:
    """Stop the unit and remove it. Your data and decoys stay."""
    from tagveil import service

    if service.remove():
        say(
            "Tagveil no longer starts by itself. A browser that uses it cannot reach your sites until it runs."
        )
    else:
        say("The service is not installed.")
