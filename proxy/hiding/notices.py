"""What the user is told before they agree. The terminal and the dashboard both say this."""

from proxy.config.settings import SiteSettings


def before_hiding(traces: str) -> list[str]:
    notices = [
        "Hiding makes these bookmarks private on the site, and changes nothing else in them. It hides them "
        "from visitors, and not from whoever runs the site.",
        "Feed readers, search engines and archives keep what they have already seen.",
        traces,
        "Tagveil waits when it sees another device at work, but cannot hold one back. Do not save from one "
        "while this runs.",
    ]
    return list(filter(None, notices))


def for_operator(site: SiteSettings, name: str) -> str:
    return (
        f"The audience of {name} is “operator”, who sees private bookmarks too, so its findings and its risk "
        "will stay as they are. If it is visitors that you are hiding from, switch the audience to “public”."
        + (" All new decoys will then be public." if site.makes_decoys else "")
    )


BEFORE_RESTORING = [
    "Anyone who can see your bookmarks or follows your feed will see these again.",
    "One that you have changed since it was hidden stays private.",
]
