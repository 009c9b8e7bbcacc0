"""An invented user is warned about their bookmarks, protects a private matter, and switches decoys on."""

import asyncio
import base64
import json
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from profiles.errors import TagveilError
from proxy.config import file as config_file
from proxy.config.certificates import ensure_ca
from proxy.config.home import Home
from proxy.server import serve
from tagveil.demo.bookmarks import CLUES, MATTER, history, one_more
from tagveil.demo.site import DemoSite
from tagveil.running import announce, until_stopped
from tagveil.status_text import show_status
from tagveil.tagging import load_categoriser
from tagveil.terminal import print_json, warn

_RATE = 0.2
_ROUNDS = 2


def _login() -> dict[str, str]:
    claims = base64.urlsafe_b64encode(json.dumps({"iat": int(time.time())}).encode()).decode()
    return {"Authorization": f"Bearer demo.{claims}.unsigned"}


@contextmanager
def _stage() -> Iterator[tuple[Home, DemoSite]]:
    """A home of its own, so that the demo cannot touch the user's data. It borrows only their model."""
    load_categoriser().embedder.files.prepare()  # a download goes by the user's own settings
    users = Home()
    model_dir = config_file.load(users).categoriser.model_dir
    with tempfile.TemporaryDirectory(prefix="tagveil-demo-") as folder, DemoSite(history()) as site:
        threading.Thread(target=site.serve_forever, args=(0.1,), daemon=True).start()
        home = Home(Path(folder))
        os.environ["TAGVEIL_HOME"] = folder  # the commands that are shown then lead here
        tables: dict[tuple[str, ...], dict[str, Any]] = {
            ("proxy",): {"port": 0, "upstream": "none"},
            ("dashboard",): {"port": 0},
            ("risk",): {"notify": False},
            ("decoys",): {"feeds": []},
            ("categoriser",): {"model_dir": model_dir and str(users.config.parent / model_dir)},
            ("sites", "demo"): {"kind": "shaarli", "url": site.url, "audience": "public"},
        }
        for table, values in tables.items():
            config_file.edit(home, table, values)
        ensure_ca(home, config_file.load(home).hosts())  # quietly: nobody need trust it
        try:
            yield home, site
        finally:
            site.shutdown()


async def _act(user: httpx.AsyncClient, control: httpx.AsyncClient, site: DemoSite) -> None:
    """`user` goes to the site through the proxy. `control` asks of Tagveil what the dashboard would."""

    async def ask(method: str, path: str = "", body: object = None) -> Any:
        reply = await control.request(method, f"/sites/demo{path}", json=body)
        answer = reply.json()
        if reply.is_error or answer.get("failed"):
            raise TagveilError(answer.get("error") or answer["message"])
        return answer

    warn(
        f"1. An invented user, with {len(site.links)} public bookmarks, visits their site through the proxy."
    )
    await user.get("/api/v1/info", headers=_login())
    await ask("GET")  # answers once the visit has been taken in
    await ask("POST", "/sync")
    warn(f"2. Tagveil warns them. {(await ask('POST', '/findings/scan'))['verdict']['text']}")

    matter = (await control.post("/matters", json={"words": MATTER})).json()["id"]
    review = await ask("GET", f"/review/{matter}?wait=true")
    for _ in range(_ROUNDS):
        about = [each["url"] for each in review["next"] if each["title"] in CLUES]
        unrelated = [each["url"] for each in review["next"] if each["title"] not in CLUES]
        review = await ask("POST", f"/review/{matter}", {"about": about, "unrelated": unrelated})
    warn(
        f"3. They say what to keep private: “{MATTER}”. They look at the {review['looked']} likeliest "
        f"bookmarks, and tick {len(review['about'])}."
    )

    chosen = (await ask("POST", "/hiding/preview", {"matters": [matter]}))["bookmarks"]
    await ask("POST", "/hiding/hide", {"urls": [each["url"] for each in chosen], "matters": [matter]})
    hidden = [link["title"] for link in site.links.values() if link["private"]]
    stored = (await user.post("/api/v1/links", json=one_more(), headers=_login())).json()
    warn(
        f"4. They hide those and a margin, {len(hidden)} in all, which takes in {len(CLUES.keys() & hidden)} of "
        f"the {len(CLUES)} clues. They save another as public, and the site stores it as "
        f"{'private' if stored['private'] else 'public'}."
    )

    await ask("PATCH", body={"mode": "forge", "rate": _RATE})
    decoys = (await ask("POST", "/decoys/send"))["done"]
    private = sum(link["private"] for link in site.links.values())
    warn(
        f"5. They switch decoys on, at a rate of {_RATE:.0%}, and send them at once. The site now holds "
        f"{len(site.links)} bookmarks: {private} are private, and {decoys} are decoys.\n"
    )


async def play(as_json: bool) -> None:
    with _stage() as (home, site):
        async with serve(home) as engine:
            assert engine.ports is not None
            client = partial(httpx.AsyncClient, trust_env=False, timeout=None)
            async with (
                client(base_url=site.url, proxy=f"http://127.0.0.1:{engine.ports.proxy}") as user,
                client(
                    base_url=f"http://127.0.0.1:{engine.ports.dashboard}/api",
                    headers={"Authorization": f"Bearer {home.token()}"},
                ) as control,
            ):
                await _act(user, control, site)
                status = (await control.get("/status")).json()
                (print_json if as_json else show_status)(status)
                if as_json:
                    return
                warn("\nThe other findings are left for you. Try the dashboard, or `tagveil findings demo`.")
                announce(engine)
                stopped = asyncio.ensure_future(until_stopped())
                while not (await asyncio.wait([stopped], timeout=300))[0]:
                    await user.get("/api/v1/info", headers=_login())  # stay logged in
