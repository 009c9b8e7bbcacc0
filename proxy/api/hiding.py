"""Routes for hiding bookmarks. A choice is previewed, and then only the URLs that were reviewed are changed."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from profiles.errors import TagveilError
from profiles.findings.topics import TOPICS, Topic, covered, topic_named
from proxy.api.messages import Message, SiteChanges
from proxy.api.needs import NamedSite, TheEngine
from proxy.api.status import settle
from proxy.config import file as config_file
from proxy.engine import scanning
from proxy.hiding import choosing, notices
from proxy.hiding.choosing import Skip
from proxy.hiding.criteria import Criteria
from proxy.hiding.curves import Curves, curves
from proxy.hiding.planning import PublicView
from proxy.hiding.work import Outcome, Progress
from proxy.store import bookmarks, journal, records
from proxy.store.database import Transaction

router = APIRouter(prefix="/sites/{name}/hiding")


class Choice(Message):
    topics: list[str] = []
    tags: list[str] = []
    urls: list[str] = []
    hosts: list[str] = []
    searches: list[str] = []
    all: bool = False
    before: str | None = None
    after: str | None = None
    except_tags: list[str] = []
    except_hosts: list[str] = []

    def criteria(self, *, chooses_more: bool = False) -> Criteria:
        """Dates choose by themselves, unless there is something else for them to narrow."""
        every_topic = any(topic.strip().lower() == "all" for topic in self.topics)
        topics = TOPICS if every_topic else list(map(topic_named, self.topics))
        typed = {name: getattr(self, name) for name in Choice.model_fields.keys() - {"topics", "all"}}
        criteria = Criteria(topics, every=self.all, **typed)
        if criteria.dated and not (criteria.names_some or chooses_more):
            return replace(criteria, every=True)
        return criteria


class HideChoice(Choice):
    to_threshold: bool = False


class Reviewed(Message):
    urls: Annotated[list[str], Field(min_length=1)]


class OneEntry(Message):
    id: int


class SomeEntries(Message):
    ids: list[int]


class Named(Message):
    url: str
    title: str


class Candidate(Named):
    tags: tuple[str, ...]
    topics: list[Topic]
    why: str
    copies: int


class Risk(Message):
    before_bits: float
    after_bits: float
    threshold_bits: float


class HidePreview(Message):
    bookmarks: list[Candidate]
    skipped: list[Skip]
    notices: list[str]
    risk: Risk | None
    offer_keep_private: list[Topic]
    offer_public_audience: bool
    takes_down: bool


class Entry(Named):
    id: int
    tags: tuple[str, ...]
    topics: tuple[Topic, ...]
    at: float
    detail: str
    cause: journal.Cause
    state: journal.State


class UnhidePreview(Message):
    bookmarks: list[Entry]
    skipped: list[Skip]
    notices: list[str]
    takes_down: bool


class _Report(Message):
    skipped: list[Skip]
    left: int
    message: str
    failed: bool


class Hidden(_Report):
    hidden: list[Named]


class Restored(_Report):
    restored: list[Named]


class Stopped(Message):
    dropped: int


def _described(entries: Sequence[journal.Entry]) -> list[Entry]:
    """Newest first."""
    own = ("id", "topics", "at", "detail", "cause", "state")
    return [
        Entry(
            url=x.post.url, title=x.post.title, tags=x.post.tags, **{name: getattr(x, name) for name in own}
        )
        for x in reversed(entries)
    ]


def _report[R: _Report](kind: type[R], done_as: str, outcome: Outcome) -> R:
    fields = dict(vars(outcome))
    return kind.model_validate({done_as: fields.pop("done")} | fields)


@router.post("/preview")
async def preview(choice: HideChoice, site: NamedSite) -> HidePreview:
    live, hider = site.live, site.hiding.hider()
    criteria = choice.criteria(chooses_more=choice.to_threshold)
    if not (criteria.names_some or criteria.every or choice.to_threshold):
        raise TagveilError("Say what to hide, such as a topic, a tag, a host, a search or all.")
    await settle(live)
    if criteria.topics:
        await scanning.catch_up(live)
    reasons, settings = await choosing.topics_by_url(live), live.services.settings
    threshold, kept = settings.risk.threshold_bits, covered(live.settings.keep_private)
    takes_down = site.hiding.takes_down

    def gather(tx: Transaction) -> HidePreview:
        copies = choosing.by_url(bookmarks.labels(tx))
        chosen, view = choosing.to_hide(tx, criteria, copies, reasons), PublicView.read(tx, settings, copies)
        told = []
        if records.fact(tx, "synced_at") is None:
            told.append(f"Tagveil has not read all of {live.name} yet, so there may be more. Log in to it.")
        if choice.to_threshold:
            more, notice = view.without(chosen.why).cure(threshold, chosen.spared)
            chosen.why |= more
            told.append(notice)
        after = view.without(chosen.why)
        public = {url: [each.post for each in copies[url] if each.post.public] for url in chosen.why}
        if public and takes_down:
            seconds = hider.seconds_for(len(public), public=False)
            told += notices.before_taking_down(live.name, hider.traces, live.services.home.vaults, seconds)
        elif public:
            told += notices.before_hiding(hider.traces)
        if for_operator := live.settings.policy.audience == "operator":
            told.append(notices.for_operator(live.settings, live.name))
        return HidePreview(
            bookmarks=[
                Candidate(
                    url=url,
                    title=posts[0].title,
                    tags=posts[0].tags,
                    topics=list(reasons.get(url, ())),
                    why=chosen.why[url],
                    copies=len(posts),
                )
                for url, posts in public.items()
            ],
            skipped=chosen.skipped,
            notices=told,
            risk=None
            if after.too_few
            else Risk(before_bits=view.bits, after_bits=after.bits, threshold_bits=threshold),
            offer_keep_private=[
                each for each in dict.fromkeys(criteria.topics) if each not in kept and not takes_down
            ],
            takes_down=takes_down,
            offer_public_audience=for_operator,
        )

    return await live.store.read(gather)


@router.post("/hide")
async def hide(reviewed: Reviewed, site: NamedSite) -> Hidden:
    await settle(site.live)
    return _report(Hidden, "hidden", await site.hiding.hide(reviewed.urls))


@router.get("/progress")
async def get_progress(site: NamedSite) -> Progress | None:
    return site.hiding.progress


@router.post("/stop")
async def stop(site: NamedSite) -> Stopped:
    return Stopped(dropped=await site.hiding.stop())


@router.post("/unhide/preview")
async def preview_unhide(choice: Choice, site: NamedSite) -> UnhidePreview:
    hider, takes_down = site.hiding.hider(), site.hiding.takes_down
    criteria = choice.criteria()
    if criteria.names_some == criteria.every:
        raise TagveilError("Say what to make public again, such as a topic, a tag or a host, or else all.")
    await settle(site.live)
    entries, skipped = await site.live.store.read(lambda tx: choosing.to_restore(tx, criteria))
    told = notices.BEFORE_RESTORING
    if takes_down:
        told = notices.before_putting_back(hider.seconds_for(len(entries), public=True))
    return UnhidePreview(
        bookmarks=_described(entries), skipped=skipped, notices=told if entries else [], takes_down=takes_down
    )


@router.post("/unhide")
async def unhide(reviewed: Reviewed, site: NamedSite) -> Restored:
    await settle(site.live)
    return _report(Restored, "restored", await site.hiding.unhide(urls=reviewed.urls))


@router.get("/journal")
async def get_journal(site: NamedSite) -> list[Entry]:
    await settle(site.live)
    return _described(
        [each for each in await site.live.store.read(journal.entries) if each.state != "catching"]
    )


@router.get("/caught")
async def get_caught(site: NamedSite) -> list[Entry]:
    await settle(site.live)
    return _described(await site.live.store.read(journal.unanswered))


@router.post("/publish")
async def publish(entry: OneEntry, site: NamedSite) -> Restored:
    return _report(Restored, "restored", await site.hiding.unhide(ids=[entry.id]))


@router.post("/keep")
async def keep(entries: SomeEntries, site: NamedSite) -> list[Entry]:
    def answer(tx: Transaction) -> list[journal.Entry]:
        journal.move(
            tx, [(x, replace(x, answered=True)) for x in journal.unanswered(tx) if x.id in entries.ids]
        )
        return journal.unanswered(tx)

    return _described(await site.live.store.write(answer))


@router.post("/curves")
async def get_curves(values: SiteChanges, site: NamedSite, engine: TheEngine) -> Curves | None:
    """As they would be with these changes. Null while visitors see too few tags."""
    site.hiding.hider()
    name = site.live.name
    settings = await asyncio.to_thread(
        config_file.preview, engine.services.home, ("sites", name), values.given
    )

    def work_out(tx: Transaction) -> Curves | None:
        view = PublicView.read(tx, settings, choosing.by_url(bookmarks.labels(tx)))
        return None if view.too_few else curves(view, settings.site(name), settings.risk.threshold_bits)

    return await site.live.store.read(work_out)
