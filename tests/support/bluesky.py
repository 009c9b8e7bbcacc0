"""Bluesky's own server on loopback, and a person with an account there. `scripts/install-bluesky` installs it."""

import base64
import hashlib
import hmac
import json
import os
import random
import secrets
import subprocess
from contextlib import suppress
from itertools import batched
from pathlib import Path

import httpx

from tests.support.helpers import missing
from tests.support.shaarli_server import free_port, wait_until

INSTALLED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tagveil-tests" / "bluesky"
POSTS = "app.bsky.feed.post"


class BlueskyServer:
    def __init__(self, folder):
        if not (INSTALLED / "installed.json").exists():
            missing("needs Bluesky's server: run scripts/install-bluesky")
        self.port, directory_port = free_port(), free_port()
        self.url, self.directory = f"http://127.0.0.1:{self.port}", f"http://127.0.0.1:{directory_port}"
        self.bypass, self._jwt_secret = {"x-ratelimit-bypass": secrets.token_hex()}, secrets.token_hex()
        script, log = Path(__file__).with_name("bluesky_server") / "server.mjs", folder / "server.log"
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [INSTALLED / "node/bin/node", script, folder, str(self.port), str(directory_port)],
                cwd=INSTALLED,
                env={"BYPASS_KEY": self.bypass["x-ratelimit-bypass"], "JWT_SECRET": self._jwt_secret},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )
        # The tests' own calls are outside the rate limits, which hold for Tagveil's.
        self.http = httpx.Client(
            base_url=f"{self.url}/xrpc/", headers=self.bypass, trust_env=False, timeout=120
        )
        wait_until(lambda: self._process.poll() is not None or self._answers(), 200)
        assert self._process.poll() is None, log.read_text()

    def _answers(self):
        with suppress(httpx.TransportError):
            return self.http.get("_health").is_success

    def expired(self, token):
        """The same session token as the server would have made it long ago."""
        head, body, _ = token.split(".")
        claims = json.loads(base64.urlsafe_b64decode(body + "==")) | {"iat": 1, "exp": 2}
        signed = f"{head}.{_unpadded(json.dumps(claims).encode())}"
        return f"{signed}.{_unpadded(hmac.digest(self._jwt_secret.encode(), signed.encode(), 'sha256'))}"

    def stop(self):
        self.http.close()
        self._process.communicate()


def _unpadded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Person:
    def __init__(self, server):
        self.server, self._proof = server, {}
        self.handle = f"u{secrets.token_hex(5)}.test"
        fields = {"handle": self.handle, "email": f"me@{self.handle}", "password": secrets.token_hex()}
        account = self.call("server.createAccount", **fields)
        self.did, self._proof = account["did"], {"authorization": f"Bearer {account['accessJwt']}"}
        self.app_password = self.call("server.createAppPassword", name="tagveil")["password"]

    def call(self, method, **fields):
        reply = self.server.http.post(f"com.atproto.{method}", json=fields, headers=self._proof)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def visit(self, method, **query):
        """With no login."""
        return self.server.http.get(f"com.atproto.{method}", params=query)

    def upload(self, data=None, kind="image/jpeg"):
        data = data or b"\xff\xd8\xff\xe0" + random.randbytes(20_000)
        headers = self._proof | {"content-type": kind}
        return self.server.http.post("com.atproto.repo.uploadBlob", content=data, headers=headers).json()[
            "blob"
        ]

    def pictures(self, *descriptions):
        images = [{"alt": text, "image": self.upload()} for text in descriptions]
        return {"$type": "app.bsky.embed.images", "images": images}

    def post(self, text, **fields):
        return self.post_all([record(text, **fields)])[0]

    def post_all(self, records):
        """Each post's `uri` and `cid`, which is how a reply or a quote names it."""
        made = []
        for some in batched(records, 50):
            writes = [
                {"$type": "com.atproto.repo.applyWrites#create", "collection": POSTS, "value": each}
                for each in some
            ]
            made += self.call("repo.applyWrites", repo=self.did, writes=writes)["results"]
        return [{"uri": each["uri"], "cid": each["cid"]} for each in made]

    def put(self, key, value, collection=POSTS):
        return self.call("repo.putRecord", repo=self.did, collection=collection, rkey=key, record=value)

    def link(self, post):
        return f"https://bsky.app/profile/{self.did}/post/{key_of(post)}"

    def posts(self):
        """What a visitor sees: each post's hash, by its address."""
        found, query = {}, {"repo": self.did, "collection": POSTS, "limit": 100}
        while (page := self.visit("repo.listRecords", **query).json())["records"]:
            found |= {each["uri"]: each["cid"] for each in page["records"]}
            query["cursor"] = page["cursor"]
        return found

    def media(self):
        """And the hash of the bytes that they get for each picture."""
        found, query = {}, {"did": self.did, "limit": 1000}
        while (page := self.visit("sync.listBlobs", **query).json())["cids"]:
            for cid in page["cids"]:
                found[cid] = hashlib.sha256(
                    self.visit("sync.getBlob", did=self.did, cid=cid).content
                ).hexdigest()
            query["cursor"] = page["cursor"]
        return found


def key_of(post):
    return post["uri"].rpartition("/")[2]


def record(text, tags=(), **fields):
    facets = []
    for tag in tags:
        start = len(text.encode()) + 1
        text += f" #{tag}"
        index = {"byteStart": start, "byteEnd": len(text.encode())}
        facets.append({"index": index, "features": [{"$type": "app.bsky.richtext.facet#tag", "tag": tag}]})
    fields |= {"facets": facets} if facets else {}
    return {"$type": POSTS, "text": text, "createdAt": "2024-01-31T10:00:00.000Z"} | fields


def quoting(post, media=None):
    quote = {"$type": "app.bsky.embed.record", "record": post}
    return {"$type": "app.bsky.embed.recordWithMedia", "record": quote, "media": media} if media else quote
