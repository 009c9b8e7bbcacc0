"""Reads one site's bookmarks for what they give away, a few at a time."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import batched

from forgery.timing import DAY
from profiles.findings.gist import VECTOR_VERSION
from profiles.findings.ranking import Finding, topics_of
from profiles.findings.signs import Sign
from profiles.findings.topics import Topic
from profiles.matters.gists import packed, vectors_in
from profiles.matters.reading import vectors_of
from profiles.matters.terms import terms_of
from profiles.meaning.layout import Vectors
from profiles.meaning.sources import NoModelError
from profiles.posts import Audience, Post
from proxy.live.services import Services
from proxy.live.store import SiteStore
from proxy.mirror import findings
from proxy.store import gists, matters, records, signs
from proxy.store.database import Transaction

_BATCH = 32  # a save that waits for the model gets its turn between two batches
_LARGE_BATCH = 192  # the model is faster with more titles of one length


class Findings:
    def __init__(self, name: str, hidden_prefix: str | None, store: SiteStore, services: Services) -> None:
        self._name, self._hidden_prefix, self._store, self._services = name, hidden_prefix, store, services
        self._ranked: dict[Audience, tuple[object, list[Finding]]] = {}
        self._scanning = asyncio.Lock()
        self._fetch_failed = False

    def ranked(self, tx: Transaction, audience: Audience) -> list[Finding]:
        """Kept until a sign changes, so that `status` costs the same at any size."""
        version = (records.fact(tx, "signs_version"), tx.now // DAY)
        if (kept := self._ranked.get(audience)) is None or kept[0] != version:
            kept = self._ranked[audience] = (version, findings.ranked(tx, audience))
        return kept[1]

    async def current(self, audience: Audience | None = None) -> list[Finding]:
        """As the site's own audience sees them, unless another is named."""
        chosen = audience or self._services.settings.site(self._name).policy.audience
        return await self._store.read(partial(self.ranked, audience=chosen))

    def topics(self, tx: Transaction, post: Post, found: Sequence[Sign]) -> dict[Topic, str]:
        """Those under which a bookmark with these signs would be a finding if it were public."""
        present = self.ranked(tx, "public") if any(sign.topic == "place" for sign in found) else []
        return topics_of(post, found, findings.dismissed(tx), present)

    async def warm(self) -> None:
        await asyncio.to_thread(self._services.embedder.embed, ["A title for the model to read"])

    def read_now(self, post: Post) -> tuple[list[Sign], Vectors]:
        """A save that is on its way to the site, as visitors would see it. This waits for the model."""
        [vector] = vectors_of([post], self._services.embedder.embed)
        return self._services.detector.signs(post.as_published(self._hidden_prefix), vector=vector), vector

    async def read_matters(self) -> None:
        """Have the model read the words of any matter that is new to it."""
        unread = [each for each in await self._store.read(matters.named) if each.gist is None]
        for matter in unread:
            [vector] = await asyncio.to_thread(self._services.embedder.embed, [matter.words])
            await self._store.write(partial(matters.set_gist, id=matter.id, gist=packed(vector, ())))

    async def follow_detector(self) -> None:
        """Start again if the watch-words or the release have changed."""
        fingerprint = await asyncio.to_thread(lambda: self._services.detector.fingerprint)
        async with self._scanning:
            if await self._store.read(partial(records.fact, name="vectors")) != VECTOR_VERSION:
                await self._store.write(partial(gists.discard_all, version=VECTOR_VERSION))
            if await self._store.read(partial(records.fact, name="detector")) != fingerprint:
                await self._store.write(partial(signs.start_again, fingerprint=fingerprint))

    async def is_unfinished(self) -> bool:
        """Whether some bookmarks were read by their words alone, for want of the model."""
        return bool(await self._store.read(partial(records.fact, name="unfinished")))

    async def model_has_come(self) -> bool:
        """For bookmarks that were read without it. A command fetches it, where the proxy does not wait."""
        if not await self.is_unfinished():
            return False
        return await asyncio.to_thread(self._embed, [Post("", "Is it there?")]) is not None

    async def finish(self) -> None:
        async with self._scanning:
            await self._store.write(signs.finish)

    async def scan_some(self, *, in_bulk: bool = False) -> bool:
        """Return whether there was anything to read. `in_bulk` is quicker, and keeps a save waiting longer."""
        size, count = (_LARGE_BATCH, 2) if in_bulk else (_BATCH, 1)
        async with self._scanning:
            unread = await self._store.read(partial(signs.due, most=size * count))
            # One batch's words are read while the model has the other.
            await asyncio.gather(*map(self._scan, batched(unread, size)))
            return bool(unread)

    async def _scan(self, unread: Sequence[signs.Unread]) -> None:
        readings = await asyncio.to_thread(self._read_all, unread)
        await self._store.write(partial(signs.record, readings=readings))

    def _embed(self, posts: Sequence[Post]) -> Vectors | None:
        if self._fetch_failed:
            return None
        try:
            return vectors_of(posts, self._services.embedder.embed)
        except NoModelError:
            self._fetch_failed = not self._services.serving  # a command would try again for every batch
            return None

    def _read_all(self, unread: Sequence[signs.Unread]) -> list[tuple[signs.Unread, signs.Read]]:
        vectors = {each.key: vectors_in([each.gist])[0] for each in unread if each.gist}
        new = [each for each in unread if not each.gist]
        made = self._embed([each.post for each in new])
        if made is not None:
            # As they will be stored, so that reading one again gives the same signs.
            stored = vectors_in([packed(vector, ()) for vector in made])
            vectors.update(zip((each.key for each in new), stored, strict=True))
        return [(each, self._read(each, vectors.get(each.key))) for each in unread]

    def _read(self, unread: signs.Unread, vector: Vectors | None) -> signs.Read:
        detector, whole = self._services.detector, replace(unread.post, notes="")

        def read(post: Post) -> list[Sign]:
            if vector is not None:
                with suppress(NoModelError):  # a long post needs it for its further pieces
                    return detector.signs(post, unread.from_notes, vector)
            return detector.signs_in_words(post, unread.from_notes)

        found, shown = read(whole), whole.as_published(self._hidden_prefix)
        gist = None if vector is None else packed(vector, terms_of(whole))
        return signs.Read({"operator": found, "public": found if shown == whole else read(shown)}, gist)
