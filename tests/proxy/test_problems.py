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
