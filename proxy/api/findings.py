"""Routes for what the bookmarks give away."""

from functools import partial

from fastapi import APIRouter

from forgery.advice import wording
from forgery.advice.wording import Advice, Verdict
from profiles.errors import TagveilError
from profiles.findings.ranking import Dismissed, Finding
from profiles.findings.topics import Topic, topic_named
from profiles.spelling import compact
from proxy.api.messages import Message
from proxy.api.needs import NamedSite, TheEngine
from proxy.api.status import settle, situation_of
from proxy.engine import scanning
from proxy.live.site import LiveSite
from proxy.mirror import findings
from proxy.mirror.risk import standing
from proxy.store import bookmarks
from proxy.store.database import Transaction

router = APIRouter()


class FlaggedBookmark(Message):
    url: str
    title: str
    tags: tuple[str, ...]
    public: bool
    why: str
    word: str | None


class TopicFound(Message):
    topic: Topic
    label: str
    inference: str
    pattern: str
    bookmarks: list[FlaggedBookmark]


class NotSensitive(Message):
    urls: list[str] = []
    words: list[str] = []
    topics: list[str] = []


class Findings(Message):
    verdict: Verdict
    coverage: list[str]
    advice: list[Advice]
    unscanned: int
    findings: list[TopicFound]
    dismissed: NotSensitive


class WatchWords(Message):
    words: list[str]


def _described(finding: Finding) -> TopicFound:
    flagged = [
        FlaggedBookmark(
            url=post.url, title=post.title, tags=post.tags, public=post.public, why=why, word=word
        )
        for post, why, word in finding.bookmarks
    ]
    return TopicFound(
        topic=finding.topic,
        label=finding.label,
        inference=finding.inference,
        pattern=finding.pattern,
        bookmarks=flagged,
    )


def _found(tx: Transaction, live: LiveSite) -> Findings:
    seen, ignored = situation_of(tx, live, standing(tx, live.services.settings)), findings.dismissed(tx)
    return Findings(
        verdict=wording.verdict(seen),
        coverage=wording.coverage(seen),
        advice=[each for each in wording.advice(seen) if each.about == "findings"],
        unscanned=seen.reading.unread,
        findings=list(map(_described, seen.findings)),
        dismissed=NotSensitive(
            urls=sorted(ignored.urls), words=sorted(ignored.words), topics=sorted(ignored.topics)
        ),
    )


@router.get("/sites/{name}/findings")
async def get_findings(site: NamedSite) -> Findings:
    await settle(site.live)
    return await site.live.store.read(partial(_found, live=site.live))


@router.post("/sites/{name}/findings/scan")
async def finish_scan(site: NamedSite) -> Findings:
    """Answers once every bookmark has been read."""
    await scanning.catch_up(site.live)
    return await get_findings(site)


async def _answer(live: LiveSite, these: NotSensitive, *, undo: bool) -> Findings:
    chosen = Dismissed(
        these.urls, [word.strip().lower() for word in these.words], list(map(topic_named, these.topics))
    )

    def change(tx: Transaction) -> None:
        ignored = findings.dismissed(tx)
        if undo:
            named = (*chosen.urls, *chosen.words, *chosen.topics)
            if unknown := [
                each for each in named if each not in {*ignored.urls, *ignored.words, *ignored.topics}
            ]:
                raise TagveilError(f"{unknown[0]!r} is not dismissed, so nothing was changed.")
        elif not all(map(compact, chosen.words)):
            raise TagveilError("A word to dismiss needs a letter or a digit, so nothing was changed.")
        elif unknown := [
            url
            for url in chosen.urls
            if url not in {row.bookmark.post.url for row in bookmarks.on_pages(tx, [url])}
        ]:
            raise TagveilError(
                f"No bookmark has the address {unknown[0]}, so nothing was changed. "
                f"Copy it from `tagveil findings {live.name}`."
            )
        findings.dismiss(tx, chosen, undo=undo)

    await live.store.write(change)
    return await live.store.read(partial(_found, live=live))


@router.post("/sites/{name}/findings/dismiss")
async def dismiss(these: NotSensitive, site: NamedSite) -> Findings:
    return await _answer(site.live, these, undo=False)


@router.post("/sites/{name}/findings/restore")
async def restore(these: NotSensitive, site: NamedSite) -> Findings:
    return await _answer(site.live, these, undo=True)


@router.get("/findings")
async def get_watch_words(engine: TheEngine) -> WatchWords:
    return WatchWords(words=list(engine.services.settings.findings.words))


@router.patch("/findings")
async def set_watch_words(body: WatchWords, engine: TheEngine) -> WatchWords:
    await engine.edit(("findings",), body.model_dump())
    return await get_watch_words(engine)
