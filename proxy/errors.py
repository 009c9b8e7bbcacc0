"""Why a request of ours did not succeed. Messages never quote the request or the reply: both hold secrets."""

from profiles.errors import TagveilError

# What a site module raises when a reply is not of the form that it knows.
UNREADABLE = (ValueError, LookupError, SyntaxError, OverflowError, RecursionError)
# In a stranger's page or the user's own request, any field may be of any type too.
MALFORMED = (*UNREADABLE, TypeError, AttributeError)


class SiteError(TagveilError):
    """After a write, this means that its outcome is unknown."""


class UnexpectedReplyError(SiteError):
    def __init__(self, status: int) -> None:
        what = (
            f"answered {status}, a server error"
            if status >= 500
            else f"gave an answer (HTTP {status}) that Tagveil does not understand"
        )
        super().__init__(
            f"The site {what}. Check that it works in your browser; Tagveil will try again later."
        )
        self.status = status


class FrontError(SiteError):
    """Something in front of the site has stopped a request to its API, so the token is not at fault."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"The site's API is behind {what}, so the API token never reaches it. Let /api/ through there, since "
            "the token protects it, or put Tagveil's gateway behind that web server. "
            "Without either, log in to the site in a browser that uses Tagveil."
        )


class LoggedOutError(SiteError):
    def __init__(self) -> None:
        super().__init__(
            "The site no longer accepts your login. Log in again in a browser that uses Tagveil."
        )


class NoLoginError(SiteError):
    def __init__(self, name: str, url: str, *, takes_token: bool) -> None:
        super().__init__(
            f"Tagveil holds no login for {name}. Open {url} in a browser that uses Tagveil, and log in. "
            "Logins stay in memory, and lapse when you have been away."
            + takes_token
            * f" Or give it an API token, in the dashboard or with `tagveil site token {name}`."
        )


class TokenRefusedError(SiteError):
    def __init__(self, name: str) -> None:
        super().__init__(
            "The site does not accept the API token, which is wrong or has been revoked, so Tagveil has stopped "
            f"using it. Give a new one in the dashboard, or with `tagveil site token {name}`."
        )


class ChallengeError(SiteError):
    def __init__(self) -> None:
        super().__init__(
            "The site asked for proof that you are human, so Tagveil has stopped using it. Visit it in your "
            "browser, then run `tagveil sync` for this site to carry on."
        )


class RateLimitError(SiteError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"The site's rate limit allows no more for {seconds:.0f} s. Try again after that.")
        self.seconds = seconds


class InterruptedByUserError(SiteError):
    """Our write was not sent, because what we checked beforehand may no longer hold."""

    def __init__(self) -> None:
        super().__init__("You are changing bookmarks on the site just now. Try again when you have finished.")


class OutsideChangeError(SiteError):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            "Another device has just changed this account. Tagveil waits until that stops, since writing at "
            "the same moment could lose a bookmark."
        )
        self.seconds = seconds
