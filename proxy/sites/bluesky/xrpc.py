"""Calls to the server that holds the account, and the session that they are made under."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from proxy.errors import LoggedOutError, SiteError, UnexpectedReplyError
from proxy.sites.bluesky.budget import Budget
from proxy.sites.client import Client, Login, Reply
from proxy.sites.parsing import answer

_PATH = "/xrpc/com.atproto."
_LAPSED = ("ExpiredToken", "InvalidToken")  # these come as 400, not 401
_CLOSED = ("AccountTakedown", "AccountDeactivated", "RepoTakendown", "RepoDeactivated", "RepoNotFound")


class WrongPasswordError(LoggedOutError):
    def __init__(self, handle: str) -> None:
        SiteError.__init__(
            self,
            f"Bluesky does not let {handle} in with that app password. Check the handle, or make a new app "
            "password in Bluesky, under Settings, Privacy and security.",
        )


class ClosedAccountError(SiteError):
    def __init__(self) -> None:
        super().__init__(
            "The account is deactivated, suspended or on another server now. Open it in Bluesky. "
            "If it has moved, give the site its new `url`: the vault follows the account."
        )


@dataclass(frozen=True, repr=False)
class _Session:
    access: str
    refresh: str


def error_name(reply: Reply) -> str:
    if 400 <= reply.status_code < 500:
        with suppress(ValueError, LookupError, TypeError):
            return str(reply.json()["error"])
    return ""


def _bearer(token: str) -> dict[str, str]:
    return {"authorization": f"Bearer {token}"}


class Server:
    def __init__(self) -> None:
        self.budget = Budget()
        self._sessions = WeakKeyDictionary[Login, _Session]()  # so each is forgotten with its login

    async def ask(self, client: Client, method: str, **query: str) -> Reply:
        """As anyone could."""
        reply = await client.send("GET", _PATH + method, query=query, slow=method == "sync.getBlob")
        return self._noted(method, reply)

    async def as_owner(self, client: Client, verb: str, method: str, **options: Any) -> Reply:
        """A session that has lapsed is renewed. The server has then done nothing, so asking again is safe."""
        headers = options.pop("headers", {})

        async def send(session: _Session) -> Reply:
            return await client.send(
                verb, _PATH + method, headers=headers | _bearer(session.access), **options
            )

        session = await self._session(client)
        reply = await send(session)
        if error_name(reply) in _LAPSED:
            reply = await send(await self._session(client, lapsed=session))
        elif reply.status_code == 401:
            self._sessions.pop(client.login, None)
            reply = await send(await self._session(client))
        return self._noted(method, reply)

    def _noted(self, method: str, reply: Reply) -> Reply:
        self.budget.note(method, reply)
        if error_name(reply) in _CLOSED:
            raise ClosedAccountError
        if reply.status_code == 401:
            raise UnexpectedReplyError(401)
        return reply

    async def _session(self, client: Client, lapsed: _Session | None = None) -> _Session:
        session = self._sessions.get(client.login)
        if session is None or session is lapsed:
            granted = (await _refresh(client, lapsed) if lapsed else None) or await _log_in(client)
            session = self._sessions[client.login] = _Session(granted["accessJwt"], granted["refreshJwt"])
        return session


async def _refresh(client: Client, session: _Session) -> Any:
    reply = await client.send("POST", _PATH + "server.refreshSession", headers=_bearer(session.refresh))
    return None if reply.status_code in (400, 401) else answer(reply)


async def _log_in(client: Client) -> Any:
    handle, _, password = client.login.secret.partition(" ")
    fields = {"identifier": handle, "password": password}
    reply = await client.send("POST", _PATH + "server.createSession", json=fields)
    if error_name(reply) in _CLOSED:
        raise ClosedAccountError
    if reply.status_code == 401:
        raise WrongPasswordError(handle)
    return answer(reply)
