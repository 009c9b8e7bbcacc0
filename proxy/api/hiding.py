"""Routes for hiding bookmarks. A choice is previewed, and then only the URLs that were reviewed are changed."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fastapi import APIRouter
from pydantic import NonNegativeInt, SecretStr

from profiles.errors import TagveilError
from profiles.findings.topics import TOPICS, Topic, covered, topic_named
from profiles.matters.review import DEFAULT_MARGIN
from proxy.api.messages import Message, SiteChanges
from proxy.api.needs import NamedSite, TheEngine
from proxy.api.review import Share, finish_reading
from proxy.api.status import settle
from proxy.engine import scanning
from proxy.engine.engine import Engine, Running
from proxy.hiding import choosing, matters, notices
from proxy.hiding.choosing import Skip
from proxy.hiding.criteria import Criteria
from proxy.hiding.curves import Curves, curves
from proxy.hiding.planning import PublicView, before_and_after
from proxy.hiding.work import Outcome, Progress
from proxy.store import hides, journal, records
from proxy.store.database import Transaction

router = APIRouter(prefix="/sites/{name}/hiding")


class Choice(Message):
    topics: list[str] = []
    tags: list[str] = []
    urls: list[str] = []
    hosts: list[str] = []
    searches: list[str] = []
    matters: list[int] = []
    all: bool = False
    before: str | None = None
    after: str | None = None
    except_tags: list[str] = []
    except_hosts: list[str] = []

    def criteria(self, *, chooses_more: bool = False) -> Criteria:
        """Dates choose by themselves, unless there is something else for them to narrow."""
        every_topic = any(topic.strip().lower() == "all" for topic in self.topics)
        topics = TOPICS if every_topic else list(map(topic_named, self.topics))
        typed = {
            name: getattr(self, name) for name in Choice.model_fields.keys() - {"topics", "matters", "all"}
        }
        criteria = Criteria(topics, every=self.all, **typed)
        if criteria.dated and not (criteria.names_some or self.matters or chooses_more):
            return replace(criteria, every=True)
        return criteria


class HideChoice(Choice):
    margin: Share = DEFAULT_MARGIN
    to_threshold: bool = False
    without_decoys: bool = False  # reach it even for someone who filters them out


class UnhideChoice(Choice):
    hide: int | None = None  # those of that one hide
    anyway: bool = False


class Password(Message):
    user: str
    password: SecretStr


class ToHide(Message):
    urls: list[str]
    matters: list[int] = []  # that they are hidden for, and that new saves are checked for from now on
    apart: list[str] = []  # those of the URLs that are hidden for some other reason
    hide: int | None = None  # an earlier one, to carry on with
    keep_private: list[Topic] = []  # to add to the site's rule, until this hide is undone
    password: Password | None = None


class ToUnhide(Message):
    urls: list[str]
    matters: list[int] = []  # that new saves are no longer checked for
    hide: int | None = None  # whose rule is taken back too
    anyway: bool = False  # whatever has changed since they were hidden


class Rule(Message):
    hide: int
    topics: list[Topic]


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
    for_matters: bool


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
    offer_password: str | None
    cannot: str | None  # why nothing can be hidden just now
    takes_down: bool


class Entry(Named):
    id: int
    tags: tuple[str, ...]
    topics: tuple[Topic, ...]
    at: float
    detail: str
    cause: journal.Cause
    state: journal.State
    hide: int | None
    altered: str
    link: str  # where its owner can change it on the site


class JournalPage(Message):
    total: int
    entries: list[Entry]


class UnhidePreview(Message):
    bookmarks: list[Entry]
    skipped: list[Skip]
    notices: list[str]
    takes_down: bool


class _Report(Message):
    skipped: list[Skip]
    altered: list[Skip]
    unsent: list[str]
    left: int
    message: str
    failed: bool


class Visit(Message):
    checked: int
    still_visible: list[Named]
    text: str


class Hidden(_Report):
    hidden: list[Named]
    hide: int
    visitor: Visit | None


class Restored(_Report):
    restored: list[Named]
    rule_removed: list[Topic] = []
    matters_ended: list[int] = []


class Stopped(Message):
    dropped: int


def _described(site: Running, entries: Sequence[journal.Entry]) -> list[Entry]:
    """Newest first."""
    own, hider = ("id", "topics", "at", "detail", "cause", "state", "hide", "altered"), site.live.hider
    return [
        Entry(
            url=x.post.url,
            title=x.post.title,
            tags=x.post.tags,
            link=hider.edit_url(x.bookmark) if hider else site.live.site.url,
            **{name: getattr(x, name) for name in own},
        )
        for x in reversed(entries)
    ]


def _report[R: _Report](kind: type[R], done_as: str, outcome: Outcome, **more: object) -> R:
    fields = vars(outcome) | {done_as: [each.post for each in outcome.done]} | more
    return kind.model_validate(fields, extra="ignore")


@router.post("/preview")
async def preview(choice: HideChoice, site: NamedSite) -> HidePreview:
    live, hider = site.live, site.hiding.hider()
    criteria = choice.criteria(chooses_more=choice.to_threshold)
    if not (criteria.names_some or criteria.every or choice.matters or choice.to_threshold):
        raise TagveilError("Say what to hide, such as a matter, a topic, a tag, a host, a search or all.")
    await settle(live)
    if criteria.topics:
        await scanning.catch_up(live, attended=True)
    picked = matters.Picked()
    if choice.matters:
        await finish_reading(live)
        picked = await matters.pick(live, choice.matters, choice.margin)
        criteria = replace(criteria, picked=picked.why)
    reasons, settings = await choosing.topics_by_url(live), live.services.settings
    threshold, kept = settings.risk.threshold_bits, covered(live.settings.keep_private)
    takes_down, cannot = site.live.takes_down, await site.hiding.hindrance()

    def gather(tx: Transaction) -> HidePreview:
        reach = Criteria(every=True) if choice.to_threshold else criteria
        copies = choosing.within_reach(tx, reach, reasons)
        chosen = choosing.to_hide(tx, criteria, copies, reasons)
        told = picked.notices(chosen.for_matters)
        if records.fact(tx, "synced_at") is None:
            told.append(f"Tagveil has not read all of {live.name} yet, so there may be more. Log in to it.")
        if choice.to_threshold:
            view = PublicView.read(tx, settings, copies)
            seen = replace(view, decoys=0 * view.decoys) if choice.without_decoys else view
            more, notice = seen.without(chosen.why).cure(threshold, chosen.spared)
            chosen.why |= more
            told.append(notice)
        risks = before_and_after(tx, settings, {url: copies[url] for url in chosen.why})
        public = {url: [each.post for each in copies[url] if each.post.public] for url in chosen.why}
        if public and takes_down:
            seconds = hider.seconds_for(len(public), public=False)
            told += notices.before_taking_down(live.name, hider.traces, live.services.home.vaults, seconds)
        elif public:
            told += notices.before_hiding(hider.traces, waits=site.live.poster is not None)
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
                    for_matters=url in chosen.for_matters,
                )
                for url, posts in public.items()
            ],
            skipped=chosen.skipped,
            notices=told,
            risk=Risk(before_bits=risks[0], after_bits=risks[1], threshold_bits=threshold) if risks else None,
            offer_keep_private=[
                each for each in dict.fromkeys(criteria.topics) if each not in kept and not takes_down
            ],
            takes_down=takes_down,
            offer_public_audience=for_operator,
            offer_password=site.hiding.password_offer(len(public)),
            cannot=cannot,
        )

    return await live.store.read(gather)


@router.post("/hide")
async def hide(asked: ToHide, site: NamedSite, engine: TheEngine) -> Hidden:
    await settle(site.live)
    if asked.matters:
        site.hiding.hider()
        await site.live.connection.login()
        await matters.note_hiding(site.live, asked.matters, set(asked.urls) - set(asked.apart))
    elif not asked.urls:
        raise TagveilError("Name at least 1 bookmark to hide.")
    password = (asked.password.user, asked.password.password.get_secret_value()) if asked.password else None

    async def set_rule(hide: int) -> None:
        if asked.keep_private:
            await add_rule(Rule(hide=hide, topics=asked.keep_private), site, engine)

    return _report(Hidden, "hidden", await site.hiding.hide(asked.urls, asked.hide, password, set_rule))


@router.get("/hides")
async def get_hides(site: NamedSite) -> list[hides.Hide]:
    return [each for each in await site.live.store.read(hides.every) if each.hidden or each.keep_private]


@router.post("/rule")
async def add_rule(rule: Rule, site: NamedSite, engine: TheEngine) -> list[Topic]:
    """Keep these topics private from now on, as part of one hide. Return those that were not already."""
    live = site.live
    hide = await live.store.read(partial(hides.numbered, number=rule.hide))
    new = [each for each in dict.fromkeys(rule.topics) if each not in live.settings.keep_private]
    await engine.edit(("sites", live.name), {"keep_private": [*live.settings.keep_private, *new]})
    await live.store.write(partial(hides.set_rule, number=rule.hide, topics=[*hide.keep_private, *new]))
    return new


async def _remove_rule(hide: hides.Hide, site: Running, engine: Engine) -> list[Topic]:
    live = site.live
    removed = [each for each in live.settings.keep_private if each in hide.keep_private]
    if removed:
        left = [each for each in live.settings.keep_private if each not in removed]
        await engine.edit(("sites", live.name), {"keep_private": left})
    await live.store.write(partial(hides.set_rule, number=hide.hide, topics=[]))
    return removed


@router.get("/progress")
async def get_progress(site: NamedSite) -> Progress | None:
    return site.hiding.progress


@router.post("/stop")
async def stop(site: NamedSite) -> Stopped:
    return Stopped(dropped=await site.hiding.stop())


@router.post("/unhide/preview")
async def preview_unhide(choice: UnhideChoice, site: NamedSite) -> UnhidePreview:
    hider, takes_down = site.hiding.hider(), site.live.takes_down
    criteria = choice.criteria()
    hide = (
        await site.live.store.read(partial(hides.numbered, number=choice.hide))
        if choice.hide is not None
        else None
    )
    names_some = criteria.names_some or bool(choice.matters)
    if hide and not names_some:
        criteria = replace(criteria, every=True)
    if names_some == criteria.every:
        raise TagveilError("Say what to make public again, such as a topic, a tag or a host, or else all.")
    await settle(site.live)
    entries, skipped = await site.live.store.read(
        lambda tx: matters.to_restore(tx, choice.matters, criteria, choice.hide)
    )
    told = notices.before_restoring(anyway=choice.anyway)
    if takes_down:
        told = notices.before_putting_back(hider.seconds_for(len(entries), public=True))
    told = told if entries else []
    if hide and hide.keep_private:
        told.append(f"New saves about {' and '.join(hide.keep_private)} will no longer be kept private.")
    return UnhidePreview(
        bookmarks=_described(site, entries),
        skipped=skipped,
        notices=told,
        takes_down=takes_down,
    )


@router.post("/unhide")
async def unhide(asked: ToUnhide, site: NamedSite, engine: TheEngine) -> Restored:
    await settle(site.live)
    hide = await site.live.store.read(partial(hides.numbered, number=asked.hide)) if asked.hide else None
    outcome = await site.hiding.unhide(urls=asked.urls, anyway=asked.anyway) if asked.urls else Outcome()
    removed = await _remove_rule(hide, site, engine) if hide else []
    ended = await matters.note_undoing(site.live, asked.matters, asked.urls)
    return _report(Restored, "restored", outcome, rule_removed=removed, matters_ended=ended)


@router.get("/journal")
async def get_journal(site: NamedSite) -> list[Entry]:
    return (await get_journal_page(site, limit=sys.maxsize)).entries


@router.get("/journal/page")
async def get_journal_page(
    site: NamedSite, offset: NonNegativeInt = 0, limit: NonNegativeInt = 50, search: str = ""
) -> JournalPage:
    await settle(site.live)
    total, entries = await site.live.store.read(
        partial(journal.page, words=search.split(), offset=offset, limit=limit)
    )
    return JournalPage(total=total, entries=_described(site, entries))


@router.get("/caught")
async def get_caught(site: NamedSite) -> list[Entry]:
    await settle(site.live)
    return _described(site, await site.live.store.read(journal.unanswered))


@router.get("/still-public")
async def get_still_public(site: NamedSite) -> list[Entry]:
    await settle(site.live)
    return _described(site, await site.live.store.read(journal.still_public))


@router.post("/publish")
async def publish(entry: OneEntry, site: NamedSite) -> Restored:
    return _report(Restored, "restored", await site.hiding.unhide(ids=[entry.id], anyway=True))


@router.post("/keep")
async def keep(entries: SomeEntries, site: NamedSite) -> list[Entry]:
    """The user has seen these, whether they were caught or are still public."""

    def answer(tx: Transaction) -> list[journal.Entry]:
        seen = [x for x in journal.with_ids(tx, entries.ids) if x.state in ("hidden", "skipped")]
        journal.move(tx, [(each, replace(each, answered=True)) for each in seen])
        return journal.unanswered(tx)

    return _described(site, await site.live.store.write(answer))


@router.post("/curves")
async def get_curves(values: SiteChanges, site: NamedSite, engine: TheEngine) -> Curves | None:
    """As they would be with these changes. Null while visitors see too few tags."""
    site.hiding.hider()
    name = site.live.name
    settings = await engine.preview(name, values.given)

    def work_out(tx: Transaction) -> Curves | None:
        found = site.hiding.searches.latest(tx, settings)
        return curves(found, settings.site(name), settings.risk.threshold_bits) if found else None

    return await site.live.store.read(work_out)
