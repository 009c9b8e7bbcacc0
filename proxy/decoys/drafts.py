"""A site's drafted decoys, kept in the store so that the plan which the user agreed to outlasts a restart."""

import hashlib
from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from forgery.account import Account
from forgery.plan import Draft
from forgery.timing import DAY
from profiles.posts import page_key
from proxy.config.settings import Settings
from proxy.store import records
from proxy.store.database import Transaction

_FRESH_SECONDS = 120 * DAY  # after that the articles are no longer recent
_MOST_GROWTH = 1.25  # an account that has grown or shrunk by more may have other habits


@dataclass
class _Kept:
    real_tags: float
    made_at: float
    draft: Draft = field(default_factory=Draft)


_STORED = TypeAdapter(dict[str, _Kept])


class Drafts:
    """One for the settings in force, and one for those that were last previewed."""

    def __init__(self, tx: Transaction, categoriser: str) -> None:
        self._site, self._categoriser = tx.site, categoriser
        try:
            self._kept = _STORED.validate_python(records.fact(tx, "drafts") or {})
        except ValidationError:  # another release's, and it can be drafted again
            self._kept = {}

    def find(self, settings: Settings, account: Account, now: float) -> Draft:
        """A new, empty one if none holds for these settings and this account."""
        kept, tags = self._kept.get(self._key(settings)), account.real_counts.sum()
        if kept and kept.real_tags / _MOST_GROWTH <= tags <= kept.real_tags * _MOST_GROWTH:
            return kept.draft if now < kept.made_at + _FRESH_SECONDS else Draft()
        return Draft()

    def begin(self, settings: Settings, account: Account, now: float) -> Draft:
        """As `find`, but a new one is kept."""
        draft, key = self.find(settings, account, now), self._key(settings)
        if key not in self._kept or self._kept[key].draft is not draft:
            self._kept[key] = _Kept(float(account.real_counts.sum()), now, draft)
        return draft

    def stored_form(self, account: Account, *wanted: Settings) -> object:
        """Drop the drafts for other settings, and the decoys that have gone out."""
        keys = {self._key(settings) for settings in wanted if self._site in settings.sites}
        self._kept = {key: kept for key, kept in self._kept.items() if key in keys}
        for draft in (kept.draft for kept in self._kept.values()):
            draft.decoys = [each for each in draft.decoys if page_key(each.post.url) not in account.taken]
        return _STORED.dump_python(self._kept, mode="json")

    def _key(self, settings: Settings) -> str:
        site = settings.site(self._site)
        basis = (
            site.policy.audience,
            site.strategy,
            sorted(site.exclude),
            site.population,
            self._categoriser,
        )
        # A feed's address may hold a key, and the watch-words are private.
        return hashlib.sha256(repr((basis, settings.decoys, settings.findings)).encode()).hexdigest()
