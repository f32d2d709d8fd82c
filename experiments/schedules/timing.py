"""When a schedule fires."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from itertools import count, islice
from zoneinfo import ZoneInfo, available_timezones

from django.core.exceptions import ValidationError

from experiments.schedules.models import DatasetSchedule

MIN_INTERVAL = timedelta(minutes=5)
MAX_INTERVAL = timedelta(days=365)
MAX_TIMES = 288  # one for every five minutes of a day
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAYS_OF_MONTH = tuple(str(day) for day in range(1, 32))


@dataclass(frozen=True)
class Interval:
    length: timedelta

    def get_next_time(self, timestamp: datetime, previous: datetime | None = None) -> datetime:
        """Counted from the previous firing's due time, so that late firings do not drift."""
        start = previous or timestamp
        return start + self.length * ((timestamp - start) // self.length + 1)

    def __str__(self) -> str:
        for unit in ("day", "hour", "minute"):
            number, rest = divmod(self.length, timedelta(**{f"{unit}s": 1}))
            if not rest:
                break
        return f"Every {unit}" if number == 1 else f"Every {number} {unit}s"


@dataclass(frozen=True)
class Calendar:
    times: frozenset[time]
    zone: ZoneInfo
    weekdays: frozenset[str]
    days_of_month: frozenset[str]

    def get_next_time(self, timestamp: datetime, previous: datetime | None = None) -> datetime:
        """A time that daylight saving repeats fires at its first occurrence. A skipped time is
        shifted by the offset change: 02:30 becomes 03:30, which can be on the next day.
        """
        yesterday = timestamp.astimezone(self.zone).date() - timedelta(days=1)
        days = filter(self._fires_on, (yesterday + timedelta(days=n) for n in count()))
        firings = (
            datetime.combine(day, time_of_day, self.zone).astimezone(UTC)
            for day in islice(days, 4)
            for time_of_day in self.times
        )
        return min(firing for firing in firings if firing > timestamp)

    def __str__(self) -> str:
        weekdays = [name[:3].title() for name in WEEKDAYS if name in self.weekdays]
        days = [day for day in DAYS_OF_MONTH if day in self.days_of_month]
        parts = [", ".join(weekdays)] if len(weekdays) < len(WEEKDAYS) else []
        if len(days) < len(DAYS_OF_MONTH):
            parts.append(f"Day {', '.join(days)} of the month")
        times = ", ".join(f"{time_of_day:%H:%M}" for time_of_day in sorted(self.times))
        return f"{', if '.join(reversed(parts)) or 'Every day'} at {times} ({self.zone.key})"

    def _fires_on(self, day: date) -> bool:
        return WEEKDAYS[day.weekday()] in self.weekdays and str(day.day) in self.days_of_month


def parse_timing(schedule: DatasetSchedule) -> Interval | Calendar:
    """Reads, and so validates, the fields of the schedule's own mode."""
    if schedule.mode == DatasetSchedule.Mode.INTERVAL:
        return _parse_interval(schedule)
    return _parse_calendar(schedule)


@cache
def list_time_zones() -> frozenset[str]:
    return frozenset(available_timezones() - {"localtime", "Factory"})


def _parse_interval(schedule: DatasetSchedule) -> Interval:
    if not schedule.interval_unit:
        raise ValidationError({"interval_unit": "Choose minutes, hours or days."})
    unit = timedelta(**{schedule.interval_unit: 1})
    value = schedule.interval_value or 0
    if not MIN_INTERVAL / unit <= value <= MAX_INTERVAL / unit:
        raise ValidationError({"interval_value": "An interval is from 5 minutes to 365 days."})
    return Interval(unit * value)


def _parse_calendar(schedule: DatasetSchedule) -> Calendar:
    errors = {}
    if not 1 <= len(schedule.times) <= MAX_TIMES:
        errors["times"] = f"Give from 1 to {MAX_TIMES} times of day, such as 09:30."
    for text in schedule.times:
        if not re.fullmatch(r"([01][0-9]|2[0-3]):[0-5][0-9]", text):
            errors["times"] = f"{text[:20]!r} is not a time from 00:00 to 23:59, as HH:MM."
    if schedule.timezone not in list_time_zones():
        errors["timezone"] = f"{schedule.timezone!r} is not an IANA zone, such as Europe/Paris."
    for name, allowed in (("weekdays", WEEKDAYS), ("days_of_month", DAYS_OF_MONTH)):
        for text in getattr(schedule, name):
            if text not in allowed:
                errors[name] = f"{text[:20]!r} is not one of {allowed[0]!r} to {allowed[-1]!r}."
    if errors:
        raise ValidationError(errors)
    return Calendar(
        frozenset(map(time.fromisoformat, schedule.times)),
        ZoneInfo(schedule.timezone),
        frozenset(schedule.weekdays or WEEKDAYS),
        frozenset(schedule.days_of_month or DAYS_OF_MONTH),
    )
