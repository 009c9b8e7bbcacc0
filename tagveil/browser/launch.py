"""Finds a browser, and runs it beside the proxy."""

import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from os.path import expandvars
from pathlib import Path

import filelock

from profiles.errors import TagveilError
from proxy.config import file as config_file
from proxy.config import pairing
from proxy.config.home import Home
from proxy.config.other_proxies import refuse_to_bypass
from tagveil.browser import chromium, firefox
from tagveil.browser.extension_files import Family
from tagveil.browser.kept_proxy import KeptProxy, child
from tagveil.browser.trusted import Trusted, to_trust
from tagveil.terminal import warn

_PROGRAMS = {
    "chromium": (
        "chromium",
        "chromium-browser",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "google-chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
        r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    ),
    "firefox": (
        "firefox-esr",
        "firefox",
        "/Applications/Firefox.app/Contents/MacOS/firefox",
        r"%ProgramFiles%\Mozilla Firefox\firefox.exe",
    ),
}


def find_browser(choice: str | None) -> tuple[Path, Family]:
    """`choice` is chromium, firefox, or a program's name or path."""
    every = [name for names in _PROGRAMS.values() for name in names]
    for name in _PROGRAMS.get(choice.lower(), [choice]) if choice else every:
        if found := shutil.which(Path(expandvars(name)).expanduser()):
            program = Path(found).absolute()
            is_firefox = any(word in program.name.lower() for word in ("firefox", "librewolf"))
            return program, "firefox" if is_firefox else "chromium"
    raise TagveilError(
        f"{f'The browser {choice} was not' if choice else 'Neither Chromium nor Firefox was'} found. Install "
        "one, or give its path: tagveil browser --use /path/to/chromium"
    )


def _wanted(home: Home, so_far: Trusted) -> Trusted:
    try:
        return to_trust(home)
    except TagveilError:  # config.toml is being edited; the proxy says what is wrong with it
        return so_far


def _run_once(
    home: Home, proxy: KeptProxy, program: Path, family: Family, folder: Path, extra: Sequence[str]
) -> bool:
    """Return whether it must open again. Browsers read their authorities and their proxy when they start."""
    if (ports := proxy.check()) is None:
        raise TagveilError("The proxy has stopped. Run `tagveil browser` again.")
    trusted, log = to_trust(home), folder / "browser.log"
    prepare = firefox.prepare if family == "firefox" else chromium.prepare
    arguments = prepare(program, folder, trusted, ports, pairing.new_code(home, ports.dashboard))
    start = pairing.start_page(home, ports.dashboard, folder)
    command = [str(program), *arguments, *extra, start]
    outdated = False
    with log.open("wb") as output, child(command, stdout=output, stderr=output) as browser:
        warn(f"Opened {program.name} on Tagveil's own profile. Use your sites in that window.")
        while browser.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                browser.wait(timeout=2)
            moved = proxy.check() not in (ports, None)
            if not outdated and (moved or _wanted(home, trusted).certificates - trusted.certificates):
                outdated = True
                change = "The proxy has a new port" if moved else "There is a new certificate to trust"
                warn(f"{change}. Close the browser, and it will open again, ready for that.")
    if browser.returncode:
        said = "\n".join(log.read_text(errors="replace").splitlines()[-5:])
        raise TagveilError(
            f"{program.name} stopped with status {browser.returncode}. It said:\n{said}\n"
            "A Snap or Flatpak browser cannot read hidden folders: pass --folder ~/tagveil-browser. "
            "To try another browser, pass --use."
        )
    return outdated


def run_browser(home: Home, choice: str | None, parent: Path | None, extra: Sequence[str]) -> None:
    """Return when the user closes the browser."""
    program, family = find_browser(choice)
    running = home.running()
    refuse_to_bypass(config_file.load(home), running.proxy if running else None)
    home.create()
    folder = (parent.expanduser().absolute() if parent else home.data / "browser") / family
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the children are stopped too
    try:
        with filelock.FileLock(folder / "open.lock", timeout=0, mode=0o600), KeptProxy(home) as proxy:
            while _run_once(home, proxy, program, family, folder, extra):
                pass
    except filelock.Timeout:
        raise TagveilError("Tagveil's browser is already open. Use that window, or close it first.") from None
    except KeyboardInterrupt:
        return
