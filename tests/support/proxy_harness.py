"""The real proxy for tests: in a thread, where its clock and limits can be set, or as the user runs it."""

import asyncio
import os
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from dataclasses import replace

import httpx

from proxy.config import file as config_file
from proxy.config.home import Home
from proxy.live.services import Limits
from proxy.server import serve
from tests.support.shaarli_server import wait_until

QUICK = Limits(lull_seconds=0.05, outside_attended_seconds=0.3, retry_seconds=0.2, thinking_seconds=(0, 0))


class ApiError(Exception):
    pass


class Harness:
    def __init__(self, folder):
        self.home = Home(folder)
        self.configure("proxy", port=0, upstream="none")
        self.configure("dashboard", port=0)
        self.configure("risk", notify=False)
        self.configure("decoys", feeds=[])  # the curated ones are on the internet

    def configure(self, *table, **values):
        config_file.edit(self.home, table, values)

    def _listening(self):
        self.ports = self.home.running()
        # The same ports after a restart, so that clients carry on.
        self.configure("proxy", port=self.ports.proxy)
        self.configure("dashboard", port=self.ports.dashboard)
        self._api = httpx.Client(
            base_url=f"http://127.0.0.1:{self.ports.dashboard}/api",
            headers={"Authorization": f"Bearer {self.home.token()}"},
            trust_env=False,
            verify=False,
            timeout=200,
        )
        return self

    def api(self, method, path, body=None, **options):
        reply = self._api.request(method, path, json=body, **options)
        if reply.is_error:
            raise ApiError(reply.json()["error"])
        return reply.json()

    def client_options(self):
        """For httpx: through the proxy, trusting our CA and no other."""
        trusted = ssl.create_default_context(cafile=self.home.ca_certificate)
        return {"proxy": f"http://127.0.0.1:{self.ports.proxy}", "verify": trusted}

    def add_site(self, name="links", **values):
        return self.api("POST", f"/sites/{name}", values)

    def set_site(self, name="links", **values):
        return self.api("PATCH", f"/sites/{name}", values)

    def status(self, name="links"):
        return self.api("GET", "/status")["sites"][name]

    def decoys(self, state=None, name="links"):
        return [each for each in self.api("GET", f"/sites/{name}/decoys") if state in (None, each["state"])]

    def send(self, name="links"):
        return self.api("POST", f"/sites/{name}/decoys/send")

    def purge(self, name="links"):
        return self.api("POST", f"/sites/{name}/decoys/purge")

    def sync(self, name="links"):
        return self.api("POST", f"/sites/{name}/sync")

    def restart(self):
        self.stop()
        return self.start()


class ProxyThread(Harness):
    """One at a time in a process. Set `clock_offset` to move the proxy's clock, and `limits` before `start`."""

    def __init__(self, folder):
        super().__init__(folder)
        self.limits, self.clock_offset, self.alerts = QUICK, 0.0, []
        self._thread = None

    def start(self, **limits):
        self.limits, started = replace(self.limits, **limits), Future()

        async def main():
            options = {
                "limits": self.limits,
                "notify": lambda alert, _: self.alerts.append(self.home.as_typed(str(alert))),
            }
            try:
                async with serve(
                    self.home, clock=lambda: time.time() + self.clock_offset, **options
                ) as engine:
                    self.loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
                    started.set_result(engine)
                    await self._stopping.wait()
            except Exception as error:
                started.set_exception(error)

        thread = threading.Thread(target=asyncio.run, args=(main(),), daemon=True)
        thread.start()
        self.engine, self._thread = started.result(), thread
        return self._listening()

    def stop(self):
        if self._thread:
            self._api.close()
            self.loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join()
            self._thread = None


class ProxyProcess(Harness):
    """`tagveil run`. What it prints is in `output`."""

    process = None

    def start(self, *arguments, env=None, command=(sys.executable, "-m", "tagveil", "run")):
        self.output = self.home.data.with_name(f"{self.home.data.name}.log")
        env = {**(env or os.environ), "TAGVEIL_HOME": str(self.home.data)}
        with self.output.open("ab") as log:
            self.process = subprocess.Popen([*command, *arguments], env=env, stdout=log, stderr=log)
        wait_until(lambda: self.process.poll() is not None or self.home.running(), 60)
        assert self.process.poll() is None, self.output.read_text()
        return self._listening()

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()
