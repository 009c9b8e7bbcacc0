"""An invented user saves bookmarks, is warned, and switches decoys on."""

import asyncio
import base64
import json
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import httpx

from profiles.errors import TagveilError
from proxy.api.status import status
from proxy.config import file as config_file
from proxy.config.certificates import ensure_ca
from proxy.config.home import Home
from proxy.decoys import jobs
from proxy.server import serve
from tagveil.demo.site import DemoSite
from tagveil.running import announce, until_stopped
from tagveil.status_text import show_status
from tagveil.tagging import load_categoriser
from tagveil.terminal import print_json, warn

_SAVES = 80
_RATE = 0.3
_INTERESTS = {  # tags, by how often they come up
    ("cycling", "running", "marathon", "triathlon", "swimming", "football"): 5,
    ("recipes", "baking", "cooking", "bread", "gardening"): 2,
    ("linux", "python", "programming", "software", "css"): 2,
    ("jazz", "photography", "design", "music"): 1,
}


def _bookmarks() -> Iterator[dict[str, Any]]:
    rng, now = random.Random(1), datetime.now(UTC)
    for number in range(_SAVES):
        [interest] = rng.choices(list(_INTERESTS), list(_INTERESTS.values()))
        tags = rng.sample(interest, rng.randint(2, 4))
        yield {
            "url": f"https://example.org/{tags[0]}/{number}",
            "title": f"Notes on {' and '.join(tags[:2])}",
            "description": "",
            "tags": tags,
            "private": False,
            "created": (
                now - timedelta(hours=9 * (_SAVES - number), minutes=rng.randint(0, 200))
            ).isoformat(),
        }


def _login() -> dict[str, str]:
    claims = base64.urlsafe_b64encode(json.dumps({"iat": int(time.time())}).encode()).decode()
    return {"Authorization": f"Bearer demo.{claims}.unsigned"}


@contextmanager
def _stage() -> Iterator[tuple[Home, DemoSite]]:
    """A home of its own, so that the demo cannot touch the user's data. It borrows only their model."""
    load_categoriser().ensure_model()  # a download goes by the user's own settings
    users = Home()
    model_dir = config_file.load(users).categoriser.model_dir
    with tempfile.TemporaryDirectory(prefix="tagveil-demo-") as folder, DemoSite() as site:
        threading.Thread(target=site.serve_forever, args=(0.1,), daemon=True).start()
        home = Home(Path(folder))
        tables: dict[tuple[str, ...], dict[str, Any]] = {
            ("proxy",): {"port": 0, "upstream": "none"},
            ("dashboard",): {"port": 0},
            ("risk",): {"notify": False},
            ("decoys",): {"feeds": []},
            ("categoriser",): {"model_dir": model_dir and str(users.config.parent / model_dir)},
            ("sites", "demo"): {"kind": "shaarli", "url": site.url},
        }
        for table, values in tables.items():
            config_file.edit(home, table, values)
        ensure_ca(home, config_file.load(home).hosts())  # quietly: nobody need trust it
        try:
            yield home, site
        finally:
            site.shutdown()


async def play(as_json: bool) -> None:
    with _stage() as (home, site):
        async with serve(home) as engine:
            assert engine.ports is not None
            proxy, demo = f"http://127.0.0.1:{engine.ports.proxy}", engine.site("demo")
            async with httpx.AsyncClient(base_url=site.url, proxy=proxy, trust_env=False, timeout=30) as user:
                warn(
                    f"1. An invented user saves {_SAVES} bookmarks through the proxy, half of them about sport."
                )
                for bookmark in _bookmarks():
                    await user.post("/api/v1/links", json=bookmark, headers=_login())
                await demo.live.connection.inbox.join()

                warn(f"2. They switch to forge mode, at a rate of {_RATE:.0%}, and send the decoys at once.")
                await engine.edit(("sites", "demo"), {"mode": "forge", "audience": "public", "rate": _RATE})
                outcome = await jobs.send(demo.live, demo.planner)
                if outcome.failed:
                    raise TagveilError(outcome.message)
                warn(
                    f"3. The site now holds {len(site.links)} bookmarks, of which {outcome.done} are decoys.\n"
                )
                (print_json if as_json else show_status)((await status(engine)).model_dump(mode="json"))
                if as_json:
                    return
                warn(f"\nIn another terminal, try: tagveil --home {home.data} decoys list demo")
                announce(engine)
                stopped = asyncio.ensure_future(until_stopped())
                while not (await asyncio.wait([stopped], timeout=300))[0]:
                    await user.get("/api/v1/info", headers=_login())  # stay logged in
