import pytest

from profiles.exports.dates import parse_date

MOMENT = 1_600_000_000  # 2020-09-13 12:26:40 UTC


@pytest.mark.parametrize(
    "text",
    [
        "1600000000",
        " 1600000000.0 ",
        "1600000000000",
        "1600000000000000",
        "1,600,000,000",
        "2020-09-13T12:26:40.000Z",
        "2020-09-13 14:26:40+02:00",
        "2020/09/13 12:26:40",
        "13.09.2020 12:26:40",
        "9/13/2020 12:26:40 PM",
        "Sun, 13 Sep 2020 12:26:40 GMT",
        "13/Sep/2020:15:26:40 +0300",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_date(text) == MOMENT


@pytest.mark.parametrize("text", ["20200913", "2020-09-13", "13 September 2020"])
def test_a_day_starts_at_midnight_utc(text):
    assert parse_date(text) == MOMENT // 86400 * 86400


@pytest.mark.parametrize(
    "text",
    ["", "0", "-1", "44087", "1.6E+09", "nan", "soon", "12:30", "May 2020", "13 May", "01/02/2020", "9" * 99],
)
def test_no_date_is_invented(text):
    assert parse_date(text) is None


def test_a_zone_known_only_by_name_is_not_taken_for_utc():
    assert parse_date("2020-09-13 10:00 EST") is None
    assert parse_date("2020-09-13 07:26:40 -05:00") == MOMENT
