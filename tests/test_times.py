"""Reading times."""

from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labutils.errors import LabError
from labutils.times import format_timestamp, parse_time, parse_timestamp, read_timestamp


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2027-03-01 17:00:00.000000 UTC\n", "2027-03-01 17:00"),
        ("\ufeff2027-03-01 17:00\r\n", "2027-03-01 17:00"),
        ("2027-03-01T17:00:00Z", "2027-03-01 17:00"),
        ("2027-03-01 17:00:00 +0100", "2027-03-01 16:00"),
        ("2027-03-01 17:00:00 +01:00", "2027-03-01 16:00"),
        ("2027-03-01 17:00:00.5 +03", "2027-03-01 14:00:00.5"),
        ("2027-03-01 17:00 UTC-5", "2027-03-01 22:00"),
        ("2027-03-01 17:00 −05:00", "2027-03-01 22:00"),
        ("2027-3-1 5:00 pm GMT+5:30", "2027-03-01 11:30"),
        ("2027-07-01 17:00 Europe/London", "2027-07-01 16:00"),
        ("2027-07-01 17:00 CEST", "2027-07-01 15:00"),
        ("2027-07-01 17:00 CET", "2027-07-01 16:00"),
        ("2027-03-01 17:00 EST", "2027-03-01 22:00"),
    ],
)
def test_a_timestamp_is_read_as_people_mean_it(tmp_path, text, utc):
    (tmp_path / "timestamp.txt").write_bytes(text.encode())
    assert read_timestamp(tmp_path) == datetime.fromisoformat(utc)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("02/03/2027 17:00", "year first"),
        ("2027-03-01", "year first"),
        ("", "year first"),
        ("2027-13-01 17:00", "not a real date"),
        ("2027-02-30 17:00", "not a real date"),
        ("2027-03-01 17:00 Nowhere", "unknown time zone"),
        ("2027-03-01 17:00 +99", "unknown time zone"),
        ("2027-03-01 17:00 CST", "more than one time"),
        ("2027-10-31 01:30 Europe/London", "more than one time"),
    ],
)
def test_a_doubtful_timestamp_is_refused(tmp_path, text, cause):
    (tmp_path / "timestamp.txt").write_text(text)
    with pytest.raises(LabError, match=f"timestamp.txt.*{cause}"):
        read_timestamp(tmp_path)


def test_the_exchanges_zone_settles_an_abbreviation(tmp_path):
    assert read_timestamp(tmp_path) is None
    (tmp_path / "timestamp.txt").write_text("2027-03-01 17:00:00.000000 CST")
    assert read_timestamp(tmp_path, "US/Central") == datetime(2027, 3, 1, 23)


def test_only_a_timestamp_may_leave_out_its_zone():
    with pytest.raises(LabError, match="no time zone"):
        parse_time("2027-03-01 17:00", "due")


@given(st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1)), st.integers(-48, 56))
def test_any_time_survives_being_written_in_any_offset(time, quarters):
    offset = timedelta(minutes=15 * quarters)
    local = (time + offset).replace(tzinfo=timezone(offset))
    for text in (local.isoformat(), f"{local:%Y-%m-%d %H:%M:%S.%f %z}", f"{local:%F %T.%f %Z}"):
        assert parse_time(text, "") == time
    assert parse_timestamp(format_timestamp(time), "") == time


@given(st.from_regex(r"\d{4}-\d\d-\d\d \d\d:\d\d ?.{0,8}", fullmatch=True))
def test_any_text_is_read_or_refused(text):
    try:
        assert parse_time(text, "", "UTC").tzinfo is None
    except LabError as error:
        assert text.strip() in str(error)
