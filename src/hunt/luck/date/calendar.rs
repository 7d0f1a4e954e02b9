//! The awkward moments of the coming year, and some ordinary ones to compare them with.

use jiff::civil::{Date, Weekday, date, time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, ZonedDateTime};

const DAYS_OF_A_YEAR: i32 = 365;

pub(super) struct Calendar {
    pub now: ZonedDateTime,
}

/// Something that ends, by the words for just before, across and just after that.
pub(super) struct Boundary {
    pub at: ZonedDateTime,
    pub words: [&'static str; 3],
}

const NEW_YEAR: [&str; 3] =
    ["at the very end of a year", "across the end of a year", "at the very start of a year"];

/// Every date that comes here is within a few years of today, and so exists.
pub(super) fn at(day: Date, hour: i8, minute: i8, zone: &TimeZone) -> ZonedDateTime {
    day.to_datetime(time(hour, minute, 0, 0)).to_zoned_datetime(zone.clone()).unwrap_or_default()
}

pub(super) fn days_after(moment: &ZonedDateTime, days: i32) -> ZonedDateTime {
    moment.saturating_add(days.days())
}

/// In milliseconds since 1970.
pub(super) fn milliseconds(moment: &ZonedDateTime) -> u64 {
    moment.timestamp().as_millisecond().unsigned_abs()
}

/// As in "3 March 2027".
pub(super) fn day_in_words(moment: &ZonedDateTime) -> String {
    moment.strftime("%-d %B %Y").to_string()
}

/// As in "3 March 2027 at 12:20:20 (Europe/Paris)".
pub(super) fn in_words(moment: &ZonedDateTime) -> String {
    moment.strftime("%-d %B %Y at %H:%M:%S%.f (%:Q)").to_string()
}

impl Calendar {
    /// `zone` is the value of `TZ` where the tests run.
    pub fn new(now: u64, zone: Option<&str>) -> Self {
        let named = zone.and_then(|name| {
            TimeZone::get(name.trim_start_matches(':')).or_else(|_| TimeZone::posix(name)).ok()
        });
        Self {
            now: Timestamp::from_millisecond(now as i64)
                .unwrap_or_default()
                .to_zoned_datetime(named.unwrap_or_else(TimeZone::system)),
        }
    }

    fn zone(&self) -> &TimeZone {
        self.now.time_zone()
    }

    /// A time at which nothing ends, and at which the day is the same in UTC.
    pub fn midday(&self, day: Date) -> ZonedDateTime {
        let ahead = at(day, 12, 0, self.zone()).offset().seconds() / 3600;
        at(day, (12 + ahead / 2) as i8, 20, self.zone()).saturating_add(20.seconds())
    }

    /// The first from tomorrow on.
    fn next(&self, is_wanted: impl Fn(Date) -> bool) -> Date {
        self.now.date().series(1.day()).skip(1).find(|&day| is_wanted(day)).unwrap_or_default()
    }

    fn next_of(&self, month: i8, day: i8) -> Date {
        self.next(|it| (it.month(), it.day()) == (month, day))
    }

    /// It is far from the ends of its month and week, and from the days on which clocks change.
    pub fn ordinary_day(&self) -> ZonedDateTime {
        self.midday(self.next(|day| day.weekday() == Weekday::Wednesday && (17..=23).contains(&day.day())))
    }

    pub fn last_day_of_the_year(&self) -> ZonedDateTime {
        self.midday(self.next_of(12, 31))
    }

    fn clock_changes(&self) -> impl Iterator<Item = ZonedDateTime> {
        let end = days_after(&self.now, DAYS_OF_A_YEAR).timestamp();
        let moments = self.zone().following(self.now.timestamp()).map(|change| change.timestamp());
        moments
            .take_while(move |&moment| moment < end)
            .map(|moment| moment.to_zoned_datetime(self.zone().clone()))
    }

    /// Apart from the last of the year.
    pub fn awkward_days(&self) -> Vec<ZonedDateTime> {
        // Neither February nor April has a 31st, so a step of one month from 31 March overflows either way.
        let end_of_february =
            self.next(|day| day.month() == 2 && day.days_in_month() == 28 && day.day() == 28);
        let mut days = vec![self.next_of(1, 1), self.next_of(3, 31), end_of_february, self.next_of(2, 29)];
        days.push(days_after(&self.now, DAYS_OF_A_YEAR).date());
        days.extend(self.clock_changes().map(|change| change.date()));
        for weekday in [Weekday::Saturday, Weekday::Sunday] {
            let is_missing = days.iter().all(|day| day.weekday() != weekday);
            days.extend(is_missing.then(|| self.next(|day| day.weekday() == weekday)));
        }
        // From these two hours, a step of 24 hours skips a day or stays in the same.
        let near_midnight = self.clock_changes().map(|change| {
            let before = change.saturating_sub(1.second());
            let is_forward = change.offset() > before.offset();
            if is_forward {
                at(days_after(&change, -1).date(), 23, 20, self.zone())
            } else {
                at(before.date(), 0, 20, self.zone())
            }
        });
        days.into_iter().map(|day| self.midday(day)).chain(near_midnight).collect()
    }

    /// With a year, a second, a minute, an hour, a day and a month end too.
    pub fn awkward_boundaries(&self) -> Vec<Boundary> {
        let new_year = self.next_of(1, 1);
        let mut all = Vec::from(
            [self.zone(), &TimeZone::UTC]
                .map(|zone| Boundary { at: at(new_year, 0, 0, zone), words: NEW_YEAR }),
        );
        all.dedup_by_key(|boundary| boundary.at.timestamp());
        let words = [
            "just before the clocks change",
            "across a change of the clocks",
            "just after the clocks change",
        ];
        all.extend(self.clock_changes().map(|at| Boundary { at, words }));
        all
    }

    /// At each, more ends than at the one before.
    pub fn ordinary_boundaries(&self) -> Vec<Boundary> {
        let (day, zone) = (self.ordinary_day(), self.zone());
        let in_may = date(self.next_of(5, 1).year(), 5, 1);
        [
            (
                day.clone(),
                ["at the end of a second", "across the turn of a second", "at the start of a second"],
            ),
            (
                at(day.date(), day.hour(), 21, zone),
                ["at the end of a minute", "across the turn of a minute", "at the start of a minute"],
            ),
            (
                at(day.date(), day.hour(), 0, zone),
                ["at the end of an hour", "across the turn of an hour", "at the start of an hour"],
            ),
            (at(day.date(), 0, 0, zone), ["before midnight", "across midnight", "after midnight"]),
            (
                at(day.date(), 0, 0, &TimeZone::UTC),
                ["before midnight UTC", "across midnight UTC", "after midnight UTC"],
            ),
            (
                at(in_may, 0, 0, zone),
                ["at the very end of a month", "across the end of a month", "at the very start of a month"],
            ),
        ]
        .map(|(at, words)| Boundary { at, words })
        .into()
    }

    /// For a test that fails today: from the nearest on.
    pub fn other_days(&self) -> Vec<ZonedDateTime> {
        let past = [-100, -190, -280, -400, -1500, -3650]
            .map(|days| self.midday(days_after(&self.now, days).date()));
        let near = [
            self.midday(self.now.date()),
            self.ordinary_day(),
            self.midday(days_after(&self.now, -17).date()),
        ];
        near.into_iter().chain(past).collect()
    }

    pub fn is_in_the_coming_year(&self, moment: &ZonedDateTime) -> bool {
        moment.date() <= days_after(&self.now, DAYS_OF_A_YEAR).date()
    }
}
