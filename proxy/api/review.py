"""Routes for reviewing a site's bookmarks for a matter, and for the margin that follows."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from profiles.errors import TagveilError
from profiles.matters import wording
from profiles.matters.review import DEFAULT_MARGIN, Margin, Review
from proxy.api.messages import Message
from proxy.api.needs import NamedSite
from proxy.api.status import settle
from proxy.engine import scanning
from proxy.hiding import choosing
from proxy.hiding.criteria import spellings
from proxy.live.site import LiveSite
from proxy.mirror.matters import held, question
from proxy.problems import logger
from proxy.store import gists, matters
from proxy.store.database import Transaction

router = APIRouter(prefix="/sites/{name}")

_TELL_SECONDS = 10

Share = Annotated[float, Field(ge=0, le=1)]


class Card(Message):
    url: str
    title: str
    tags: tuple[str, ...]
    saved_at: float | None
    public: bool
    why: str


class Answers(Message):
    about: list[str] = []
    unrelated: list[str] = []
    forget: list[str] = []


class Round(Message):
    matter: int
    words: str
    unread: int
    next: list[Card]
    about: list[Card]
    unrelated: list[Card]
    looked: int
    left: int
    worth_going_on: bool
    advice: str
    hidden: bool


class MarginChoice(Message):
    matters: Annotated[list[int], Field(min_length=1)]
    share: Share = DEFAULT_MARGIN
    limit: Annotated[int, Field(ge=0)] | None = None


class MarginList(Message):
    about: list[Card]
    margin: list[Card]
    rest: int
    most: int
    default_share: float
    notice: str


def _cards(tx: Transaction, urls: Sequence[str], whys: Mapping[str, str] | None = None) -> list[Card]:
    """One that has been deleted since it was answered is left out."""
    copies, cards = choosing.copies_of(tx, urls), []
    for url in urls:
        if copies[url]:
            post = max((each.post for each in copies[url]), key=lambda post: post.public)
            plain = {name: getattr(post, name) for name in ("url", "title", "tags", "saved_at", "public")}
            cards.append(Card(why=whys[url] if whys else "", **plain))
    return cards


def _check_own(live: LiveSite) -> None:
    if not live.settings.own:
        raise TagveilError(f"{live.name} has own = false, and Tagveil reviews only your own accounts.")


async def _tell(live: LiveSite, text: str, seconds: float) -> None:
    """A command follows a running proxy's activity. With none running, this process is the command."""
    if not live.services.serving:
        logger.warning(text)
    live.health.show_activity(text)
    try:
        await asyncio.sleep(seconds)
    finally:
        live.health.show_activity(None)


async def _tell_progress(live: LiveSite) -> None:
    await asyncio.sleep(_TELL_SECONDS)
    while unread := await live.store.read(gists.count_unread):
        await _tell(live, wording.still_reading(unread), _TELL_SECONDS)


async def finish_reading(live: LiveSite) -> None:
    """Wait until the model has read every public bookmark, and for its download before that."""
    _check_own(live)
    await settle(live)
    files = live.services.embedder.files
    while live.services.serving and files.state().state == "downloading":
        await _tell(live, files.state().text, 1)
    telling = asyncio.create_task(_tell_progress(live))
    try:
        await scanning.catch_up(live, attended=True)
    finally:
        telling.cancel()
    if await live.findings.is_unfinished():
        raise TagveilError(f"A review needs the language model. {files.state().text}")


def _round(tx: Transaction, reviews: Sequence[Review], id: int, unread: int = 0) -> Round:
    """While some are `unread` there is no review to give, and only the answers are shown."""
    asked = question(tx, id)
    about = [url for url, about in asked.answers.items() if about]
    shown, whys, left, going_on, advice = [], {}, unread, True, wording.still_reading(unread)
    for review in reviews:
        shown = review.likeliest()
        whys, left, going_on, advice = (
            review.whys(shown),
            review.left,
            review.worth_going_on,
            wording.advice(review),
        )
    return Round(
        matter=id,
        words=asked.words,
        unread=unread,
        next=_cards(tx, shown, whys),
        about=_cards(tx, about),
        unrelated=_cards(tx, [url for url, about in asked.answers.items() if not about]),
        looked=len(asked.answers),
        left=left,
        worth_going_on=going_on,
        advice=advice,
        hidden=id in matters.guarded(tx),
    )


@router.get("/unread")
async def get_unread(site: NamedSite) -> int:
    """How many public bookmarks a review would have to wait for."""
    _check_own(site.live)
    return await site.live.store.read(gists.count_unread)


@router.get("/review/{id}")
async def get_round(id: int, site: NamedSite, wait: bool = False) -> Round:
    live = site.live
    _check_own(live)
    await live.store.read(partial(matters.with_id, id=id))
    await (finish_reading(live) if wait else settle(live))
    if not wait and (unread := await live.store.read(gists.count_unread)):
        return await live.store.read(partial(_round, reviews=[], id=id, unread=unread))
    return await live.reviews.read([id], partial(_round, id=id))


def _stored_as(tx: Transaction, typed: Sequence[str]) -> list[str]:
    known = list(choosing.copies_of(tx, [*typed, *(f"https://{url.strip()}" for url in typed)]))
    urls = []
    for url in typed:
        if not (meant := spellings(url, known)):
            raise TagveilError(f"{url[:200]}: {choosing.why_not(tx, url, []).reason} No answer was recorded.")
        urls += meant
    return urls


def _record(tx: Transaction, id: int, given: Answers) -> None:
    answers = dict(question(tx, id).answers)
    about, unrelated = _stored_as(tx, given.about), _stored_as(tx, given.unrelated)
    if both := set(about) & set(unrelated):
        raise TagveilError(
            f"{min(both)[:200]} cannot be both about it and unrelated. No answer was recorded."
        )
    for url in [each for typed in given.forget for each in spellings(typed, answers)]:
        answers.pop(url, None)
    # Ticks go last, so that the next two rounds in full must pass without one before the review gives up.
    answers |= dict.fromkeys(unrelated, False) | dict.fromkeys(about, True)
    matters.set_answers(tx, id, answers)


@router.post("/review/{id}")
async def answer(id: int, given: Answers, site: NamedSite, wait: bool = False) -> Round:
    _check_own(site.live)
    await site.live.store.write(partial(_record, id=id, given=given))
    return await get_round(id, site, wait)


@router.delete("/review/{id}")
async def start_again(id: int, site: NamedSite, wait: bool = False) -> Round:
    await site.live.store.write(partial(matters.set_answers, id=id, given={}))
    await site.live.services.in_order(site.live.services.database.scrub)
    return await get_round(id, site, wait)


@router.post("/margin")
async def get_margin(choice: MarginChoice, site: NamedSite) -> MarginList:
    """Those that are private for these matters already keep their places in the list."""

    def gather(tx: Transaction, reviews: list[Review]) -> MarginList:
        margin = Margin(reviews, held(tx, choice.matters))
        urls = margin.urls(choice.share)[: choice.limit]
        return MarginList(
            about=_cards(tx, margin.ticked),
            margin=_cards(tx, urls, margin.whys(urls)),
            rest=margin.rest,
            most=margin.most,
            default_share=DEFAULT_MARGIN,
            notice=wording.MARGIN,
        )

    await finish_reading(site.live)
    return await site.live.reviews.read(choice.matters, gather)
