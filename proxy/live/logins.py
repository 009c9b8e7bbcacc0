"""The user's logins to one site. They live here, in memory, and nowhere else."""

from dataclasses import replace

from proxy.sites.client import Login

_MOST = 8
_REFUSED_SECONDS = 600


class Logins:
    def __init__(self) -> None:
        self._held: dict[bytes, Login] = {}  # the most recently used comes last
        self._refused: dict[bytes, float] = {}

    def remember(self, login: Login, now: float) -> Login | None:
        """Return the login as it is now held, or None if it was lately logged out or turned down."""
        key = login.fingerprint
        if self._refused.get(key, 0) > now:
            return None
        known = self._held[key] = self._held.pop(key, login)
        known.renew(login, now)
        for oldest in [key for key, held in self._held.items() if not held.given][:-_MOST]:
            del self._held[oldest]
        return known

    def refuse(self, login: Login, now: float) -> None:
        """Forget a login, and do not relearn it from requests that were already on their way."""
        self._held.pop(login.fingerprint, None)
        self._refused = {key: until for key, until in self._refused.items() if until > now}
        self._refused[login.fingerprint] = now + _REFUSED_SECONDS

    def forget(self, *, keep_given: bool = False) -> None:
        self._held = {key: login for key, login in self._held.items() if keep_given and login.given}

    def give(self, login: Login | None, now: float) -> Login | None:
        """Replace the token that the user has handed us, even with one that was turned down before."""
        self._held = {key: held for key, held in self._held.items() if not held.given}
        if login is None:
            return None
        self._refused.pop(login.fingerprint, None)
        return self.remember(replace(login, given=True), now)

    def holds(self, login: Login, now: float) -> bool:
        return login in self.live(now)

    def live(self, now: float) -> list[Login]:
        """Newest first. A login from the future means that the clock was set back, so its age is unknown."""
        self._held = {
            key: login
            for key, login in self._held.items()
            if login.given or login.seen_at - 60 <= now < login.lapses_at
        }
        return list(reversed(self._held.values()))
