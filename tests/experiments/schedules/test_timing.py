from datetime import datetime, timedelta

import pytest

from experiments.schedules.models import DatasetSchedule
from experiments.schedules.timing import parse_timing


def parse_utc(text):
    return datetime.fromisoformat(f"{text}Z")


def list_firings(after, count, **fields):
    timing, timestamps = parse_timing(DatasetSchedule(**fields)), [parse_utc(after)]
    for _ in range(count):
        timestamps.append(timing.get_next_time(timestamps[-1]))
    return [f"{timestamp:%m-%d %H:%M}" for timestamp in timestamps[1:]]


def test_a_time_of_day_follows_the_clocks_of_its_zone():
    actual = list_firings("2027-03-13T00:00", 2, times=["09:00"], timezone="America/New_York")
    assert actual == ["03-13 14:00", "03-14 13:00"]


def test_a_skipped_time_fires_once_an_hour_later():
    times = ["02:30", "03:00", "03:30"]
    actual = list_firings("2027-03-14T00:00", 3, times=times, timezone="America/New_York")
    assert actual == ["03-14 07:00", "03-14 07:30", "03-15 06:30"]


def test_a_repeated_time_fires_the_first_time_only():
    fields = {"times": ["01:30"], "timezone": "America/New_York"}
    assert list_firings("2027-11-07T00:00", 2, **fields) == ["11-07 05:30", "11-08 06:30"]
    assert list_firings("2027-11-07T06:10", 1, **fields) == ["11-08 06:30"]


def test_a_skipped_time_that_moves_past_midnight_still_fires():
    # In Nuuk the clocks go from 23:00 on Saturday to 00:00 on Sunday.
    fields = {"times": ["23:30"], "timezone": "America/Nuuk", "weekdays": ["saturday"]}
    assert list_firings("2027-03-28T01:10", 2, **fields) == ["03-28 01:30", "04-04 00:30"]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Australia/Lord_Howe", "America/Santiago"])
@pytest.mark.parametrize("time_of_day", ["00:00", "01:45", "02:15", "23:30"])
def test_a_daily_schedule_fires_once_on_each_day_of_a_year(zone, time_of_day):
    timing = parse_timing(DatasetSchedule(times=[time_of_day], timezone=zone))
    timestamps = [timing.get_next_time(parse_utc("2027-01-01T00:00"))]
    for _ in range(365):
        timestamps.append(timing.get_next_time(timestamps[-1]))
    days = [timestamp.astimezone(timing.zone).date() for timestamp in timestamps]
    assert days == [days[0] + timedelta(days=n) for n in range(366)]


def test_a_day_must_match_both_lists_and_short_months_are_skipped():
    both = {"weekdays": ["friday"], "days_of_month": ["13"]}
    assert list_firings("2027-01-01T00:00", 1, times=["08:00"], **both) == ["08-13 08:00"]
    last = list_firings("2027-01-01T00:00", 2, times=["08:00"], days_of_month=["31"])
    assert last == ["01-31 08:00", "03-31 08:00"]


def test_an_interval_does_not_drift_after_a_late_firing():
    timing = parse_timing(DatasetSchedule(mode="interval", interval_value=6, interval_unit="hours"))
    assert timing.get_next_time(
        parse_utc("2027-01-03T07:12"), parse_utc("2027-01-01T00:00")
    ) == parse_utc("2027-01-03T12:00")


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"mode": "interval", "interval_value": 60, "interval_unit": "minutes"}, "Every hour"),
        ({"mode": "interval", "interval_value": 36, "interval_unit": "hours"}, "Every 36 hours"),
        ({"times": ["17:00", "09:00"]}, "Every day at 09:00, 17:00 (UTC)"),
        ({"times": ["09:00"], "weekdays": ["friday", "monday"]}, "Mon, Fri at 09:00 (UTC)"),
    ],
)
def test_a_timing_reads_as_a_sentence(fields, text):
    assert str(parse_timing(DatasetSchedule(**fields))) == text
