"""Debian's Shaarli, on loopback, and a user who drives it."""

import base64
import hashlib
import hmac
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import httpx

from tests.support.helpers import missing

INSTALLED = Path("/usr/share/shaarli")
LOGIN, PASSWORD, API_SECRET = "owner", "fixture-password", "fixture-api-secret"

# Reads the datastore without going through Shaarli's pages, or through anything of ours.
_DUMP = r"""
function fields($object) {
    $named = [];
    foreach ((array) $object as $key => $value) { $parts = explode("\0", $key); $named[end($parts)] = $value; }
    return $named;
}
$store = fields(unserialize(gzinflate(base64_decode(substr(file_get_contents($argv[1]), 9, -6)))));
echo json_encode(array_values(array_map('fields', $store['bookmarks'] ?? [])));
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=30):
    """Return the condition's first true value. The limit only ends a test that has already failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


class ShaarliServer:
    def __init__(self, folder, *, workers=1, path="", general=None, **sections):
        """`general` and `sections` go into Shaarli's configuration."""
        if not (INSTALLED.exists() and shutil.which("php")):
            missing("needs Debian's shaarli and php-cli")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}{path}"
        self.datastore, self.log = folder / "data" / "datastore.php", folder / "access.log"
        app = folder / "www" / path.strip("/")
        for name in (app, "data", "compiled", "cache", "pages", "sessions"):
            (folder / name).mkdir(parents=True)
        for name in ("application", "assets", "inc", "plugins", "tpl", "init.php"):
            (app / name).symlink_to(INSTALLED / name)
        entry = (INSTALLED / "index.php").read_text()
        (app / "index.php").write_text(
            entry.replace("new ConfigManager()", f"new ConfigManager('{folder}/data/config')")
        )
        self.wipe()
        self._configure(folder, general or {}, sections)
        settings = {
            "session.save_path": folder / "sessions",
            "display_errors": 0,
            "log_errors": 0,
            # Shaarli looks up the titles of bookmarked pages. These two leave it no way to fetch one.
            "allow_url_fopen": 0,
            "disable_functions": "curl_init,curl_exec,get_headers",
        }
        options = [part for name, value in settings.items() for part in ("-d", f"{name}={value}")]
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                ["php", *options, "-S", f"127.0.0.1:{self.port}"],
                cwd=folder / "www",
                env=os.environ | ({"PHP_CLI_SERVER_WORKERS": str(workers)} if workers > 1 else {}),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        wait_until(self._is_up)

    def _configure(self, folder, general, sections):
        files = {"ban_file": "bans.php", "updates": "updates.txt", "log": "log.txt", "history": "history.php"}
        config = {
            "credentials": {
                "login": LOGIN,
                "salt": "salt",
                "hash": hashlib.sha1(f"{PASSWORD}{LOGIN}salt".encode()).hexdigest(),
            },
            "api": {"enabled": True, "secret": API_SECRET},
            "updates": {"check_updates": False},
            "thumbnails": {"mode": "none"},
            "general": {"title": "Links", "timezone": "UTC", "retrieve_description": False, **general},
            "resource": {key: f"{folder}/data/{name}" for key, name in files.items()}
            | {
                "data_dir": f"{folder}/data",
                "datastore": str(self.datastore),
                "update_check": f"{folder}/data/check.txt",
                "raintpl_tmp": f"{folder}/compiled/",
                "thumbnails_cache": f"{folder}/cache",
                "page_cache": f"{folder}/pages",
            },
        }
        (folder / "data" / "config.json.php").write_text(json.dumps(config | sections))

    def _is_up(self):
        try:
            return 'name="token"' in httpx.get(f"{self.url}/login", trust_env=False, verify=False).text
        except httpx.TransportError:
            return False

    def wipe(self):
        self.datastore.write_text("<?php /* S7QysKquBQA= */ ?>")  # an empty array, serialised and deflated

    def bookmarks(self):
        """Dicts with id, url, title, description, tags and private, oldest first."""
        output = subprocess.run(["php", "-r", _DUMP, self.datastore], capture_output=True, check=True).stdout
        keys = ("id", "url", "title", "description", "tags", "private")
        return sorted(
            ({key: each[key] for key in keys} for each in json.loads(output)), key=lambda each: each["id"]
        )

    def stop(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


class ShaarliUser:
    """Someone at a browser. `options` go to httpx, to set the proxy and the CA."""

    def __init__(self, url, **options):
        self.url = url
        self.http = httpx.Client(base_url=url, trust_env=False, timeout=60, **{"verify": False, **options})

    def _form_token(self, path, **query):
        return re.search(r'name="token" value="(\w+)"', self.http.get(path, params=query).text)[1]

    def token(self):
        return self.http.get("/admin/token").text

    def log_in(self):
        reply = self.http.post(
            "/login", data={"login": LOGIN, "password": PASSWORD, "token": self._form_token("/login")}
        )
        assert reply.status_code == 302
        return self

    def save(self, url, tags, title="A page", *, notes="", private=False, id=None, open_form=False, **fields):
        token = self._form_token("/admin/shaare", post=url) if open_form else self.token()
        fields |= {"lf_url": url, "lf_title": title, "lf_description": notes, "lf_tags": tags, "token": token}
        fields |= ({"lf_private": "on"} if private else {}) | ({} if id is None else {"lf_id": id})
        reply = self.http.post("/admin/shaare", data=fields)
        assert reply.status_code == (200 if fields.get("source") else 302)
        assert "/login" not in reply.headers.get("location", "")
        return reply

    def delete(self, *ids):
        query = {"id": " ".join(map(str, ids)), "token": self.token()}
        return self.http.get("/admin/shaare/delete", params=query)

    def rename_tag(self, old, new):
        return self.http.post(
            "/admin/tags", data={"fromtag": old, "totag": new, "renametag": "1", "token": self.token()}
        )

    def delete_tag(self, tag):
        return self.http.post("/admin/tags", data={"fromtag": tag, "deletetag": "1", "token": self.token()})

    def has_bulk_tags(self):
        """Since 0.12.2."""
        return "/admin/shaare/update-tags" in self.http.get("/").text

    def update_tags(self, ids, action, tag):
        fields = {"id": " ".join(map(str, ids)), "action": action, "tag": tag, "token": self.token()}
        return self.http.post("/admin/shaare/update-tags", data=fields)

    def set_visibility(self, ids, public):
        query = {"id": " ".join(map(str, ids)), "newVisibility": "public" if public else "private"}
        return self.http.get("/admin/shaare/visibility", params=query | {"token": self.token()})

    def pin(self, id):
        """Or unpin."""
        return self.http.get(f"/admin/shaare/{id}/pin", params={"token": self.token()})

    def export(self):
        return self.http.post("/admin/export", data={"selection": "all", "token": self.token()}).content

    def import_file(self, content, **fields):
        fields |= {"privacy": "default", "token": self.token()}
        return self.http.post(
            "/admin/import", data=fields, files={"filetoupload": ("bookmarks.html", content)}
        )

    def api(self, method, path, **options):
        def encode(data):
            return base64.urlsafe_b64encode(data).rstrip(b"=")

        parts = ({"typ": "JWT", "alg": "HS512"}, {"iat": int(time.time())})
        signed = b".".join(encode(json.dumps(part).encode()) for part in parts)
        token = signed + b"." + encode(hmac.digest(API_SECRET.encode(), signed, "sha512"))
        return self.http.request(
            method, f"/api/v1{path}", headers={"Authorization": b"Bearer " + token}, **options
        )
