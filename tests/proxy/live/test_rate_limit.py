from types import SimpleNamespace

import pytest
from mitmproxy import http

from proxy.errors import RateLimitError
from proxy.live import rate_limit
from proxy.live.client import retry_after


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)

    async def sleep(seconds):
        clock.now += seconds

    monkeypatch.setattr(rate_limit, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(rate_limit, "asyncio", SimpleNamespace(sleep=sleep))
    return clock


async def test_a_short_wait_is_slept_and_a_long_one_is_reported(clock):
    limit = rate_limit.RateLimit()
    limit.note({"call": 3, "history": 300})
    await limit.wait({"call": 3})
    assert clock.now == 3
    with pytest.raises(RateLimitError) as raised:
        await limit.wait({"call": 3, "history": 300})
    assert raised.value.seconds == 297


async def test_the_user_waits_only_after_a_request_of_ours(clock):
    limit = rate_limit.RateLimit()
    for ours, waited in ((False, 0), (True, 3)):
        limit.note({"call": 3}, ours=ours)
        await limit.outlast_ours()
        assert clock.now == waited


def refused(limit, clock, asked=None, **how):
    seconds = limit.back_off(asked, **how)
    clock.now += seconds
    return seconds


def test_each_429_doubles_the_pause_until_a_success(clock):
    limit = rate_limit.RateLimit()
    assert [refused(limit, clock, asked) for asked in (None, 1, 900)] == [60, 120, 900]
    limit.succeeded(wrote=False)
    assert (refused(limit, clock), refused(limit, clock, 10**9)) == (60, 6 * 3600)


def test_requests_that_are_refused_together_count_once(clock):
    limit = rate_limit.RateLimit()
    assert {limit.back_off(None) for _ in range(10)} == {60}


def test_only_a_write_ends_the_pauses_for_writing(clock):
    limit = rate_limit.RateLimit()
    for wrote, seconds in ((False, 60), (False, 120), (True, 60)):
        limit.succeeded(wrote=wrote)
        assert refused(limit, clock, write=True) == seconds


@pytest.mark.parametrize(
    ("value", "seconds"), [("120", 120), ("Thu, 31 Dec 2020 12:15:00 GMT", 900), ("soon", None), ("", None)]
)
def test_retry_after_is_seconds_or_a_date_by_the_sites_clock(value, seconds):
    headers = {"Retry-After": value, "Date": "Thu, 31 Dec 2020 12:00:00 GMT"}
    assert retry_after(http.Response.make(429, headers=headers)) == seconds
