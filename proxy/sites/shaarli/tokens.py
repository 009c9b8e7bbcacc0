"""The API's short-lived tokens: those that we borrow, and those that we make from its secret."""

import base64
import hmac
import json
import time
from email.utils import parsedate_to_datetime

from profiles.errors import TagveilError
from proxy.errors import MALFORMED, LoggedOutError, SiteError
from proxy.sites.client import Client, Login

_LIFETIME = 530  # Shaarli allows 540 seconds from the token's own time of issue
_BACKDATED = 240  # and refuses a time that its clock has not reached


class SecretRefusedError(LoggedOutError):
    """Shaarli gives the same answer whatever the cause."""

    def __str__(self) -> str:
        return (
            "Shaarli refused the API secret. Under Tools, Configure your Shaarli, check that Enable REST API "
            "is ticked, and copy the API secret again."
        )


def borrowed(base: str, header: str) -> Login | None:
    try:
        issued = float(json.loads(base64.urlsafe_b64decode(header.split(".")[1] + "=="))["iat"])
    except MALFORMED:
        return None
    return Login("token", base, header, {"authorization": [header]}, expires_at=issued + _LIFETIME)


def from_secret(base: str, secret: str) -> Login:
    secret = secret.strip()
    if not secret or not secret.isprintable():
        raise TagveilError("That is not Shaarli's API secret: it is empty, or not one line. Copy it again.")

    def sign() -> dict[str, list[str]]:
        parts = ({"typ": "JWT", "alg": "HS512"}, {"iat": int(time.time()) - _BACKDATED})
        signed = ".".join(_encode(json.dumps(part).encode()) for part in parts)
        return {"authorization": [f"Bearer {signed}.{_signature(signed, secret)}"]}

    return Login("token", base, secret, given=True, sign=sign)


def is_signed_with(header: str, secret: str) -> bool:
    """Clients differ in which kind of Base64 they use, and in whether they pad it."""
    signed, _, signature = header.partition(" ")[2].rpartition(".")
    offered = signature.rstrip("=").replace("+", "-").replace("/", "_")
    return hmac.compare_digest(offered.encode(errors="replace"), _signature(signed, secret).encode())


def _signature(signed: str, secret: str) -> str:
    return _encode(hmac.digest(secret.encode(), signed.encode(errors="replace"), "sha512"))


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


async def why_refused(client: Client) -> SiteError:
    """A wrong clock is no reason to give the secret up."""
    date = (await client.send("GET", "/open-search", by_script=True)).headers.get("date")
    ahead = parsedate_to_datetime(date).timestamp() - time.time() if date else 0
    if -_BACKDATED + 2 < ahead < _LIFETIME - _BACKDATED:
        return SecretRefusedError()
    return SiteError(
        f"The clock of Shaarli's server is {abs(ahead) / 60:,.0f} minutes {'ahead of' if ahead > 0 else 'behind'} "
        "this computer's, so it refuses Tagveil's requests. Set whichever clock is wrong."
    )
