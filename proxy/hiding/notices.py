"""What the user is told before they agree. The terminal and the dashboard both say this."""

from pathlib import Path

from profiles.phrases import duration
from proxy.config.settings import SiteSettings

_NOT_BACK = (
    "Its counts of likes, reposts and replies may not come back, and people whom it mentions, quotes or replies to "
    "may be notified again."
)


def before_hiding(traces: str, *, waits: bool) -> list[str]:
    notices = [
        "Hiding makes these bookmarks private on the site, and changes nothing else in them. It hides them "
        "from visitors, and not from whoever runs the site.",
        "Feed readers, search engines and archives keep what they have already seen.",
        traces,
        "Tagveil waits when it sees another device at work, but cannot hold one back. Do not save from one "
        "while this runs."
        if waits
        else "",
    ]
    return list(filter(None, notices))


def before_taking_down(name: str, traces: str, vaults: Path, seconds: float | None) -> list[str]:
    return [
        "Nothing on this site can be private, so Tagveil deletes these posts from it. First it saves each one, with "
        "its pictures and video, in a vault on this computer, and checks the copy.",
        f"The vault then holds the only copy. It is in {vaults}. Back it up with `tagveil decoys export {name} FILE`.",
        f"You can put a post back at the same address, exactly as it was. {_NOT_BACK}",
        traces,
        *_time(seconds),
    ]


def before_putting_back(seconds: float | None) -> list[str]:
    return [
        "Anyone will be able to see these posts again, at their old addresses and with their old dates.",
        _NOT_BACK,
        *_time(seconds),
    ]


def _time(seconds: float | None) -> list[str]:
    if seconds is None or seconds < 60:
        return []
    return [
        f"This will take {duration(seconds)}, within the site's rate limits. If Tagveil is shut down meanwhile, "
        "it carries on when it starts again."
    ]


def for_operator(site: SiteSettings, name: str) -> str:
    return (
        f"On {name} you are hiding from whoever runs the site, who sees private bookmarks too. So its findings "
        "and its risk will stay as they are. To see what visitors see, make them the audience."
        + (" All new decoys will then be public." if site.makes_decoys else "")
    )


def before_restoring(*, anyway: bool) -> list[str]:
    fate = "is published as it now stands" if anyway else "stays private"
    return [
        "Anyone who can see your bookmarks or follows your feed will see these again.",
        f"One that you have changed since it was hidden {fate}.",
    ]
