import time

from proxy.problems import Problems


def test_a_problem_with_one_request_shows_for_a_day_and_others_until_cleared(monkeypatch):
    problems, tomorrow = Problems(), time.time() + 25 * 3600
    problems.report("unread", "One body was not read.", passing=True)
    problems.report("config", "The config is bad.")
    assert len(problems.messages()) == 2
    monkeypatch.setattr("proxy.problems.time.time", lambda: tomorrow)
    assert problems.messages() == ["The config is bad."]
    problems.clear("config")
    assert problems.messages() == []


def test_a_time_out_is_not_blamed_on_the_disk():
    assert "ran out of time while folding" in Problems().report("folding", TimeoutError())


async def test_a_background_task_that_fails_is_reported_and_started_again(monkeypatch):
    monkeypatch.setattr("proxy.problems._RESTART_SECONDS", 0)
    problems, outcomes = Problems(), [None, RuntimeError("planted-secret")]

    async def work():
        if error := outcomes.pop():
            raise error

    await problems.supervise("working", work)
    [message] = problems.messages()
    assert (outcomes, "RuntimeError" in message, "planted" in message) == ([], True, False)
