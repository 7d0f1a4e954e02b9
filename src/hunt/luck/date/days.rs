//! Finds out on which days or at which hours a test fails, by trying those around one on which it does.

use jiff::tz::TimeZone;
use jiff::{ToSpan, ZonedDateTime};

use super::calendar::{Calendar, at, day_in_words, days_after};

/// A test that fails on all these days after one on which it does will not pass again. They differ in their day of the
/// week, their part of the month and their season.
const LATER_DAYS: [i32; 6] = [45, 100, 200, 290, 400, 1000];
const LONGEST_STRETCH: i32 = 512;
/// A longer stretch that starts as the clocks change is summer or winter time.
const DAYS_NEAR_A_CHANGE: i32 = 100;

/// `fails` makes a run, and its error ends the search.
pub(super) struct Days<'a, E> {
    pub calendar: &'a Calendar,
    pub fails: &'a dyn Fn(&ZonedDateTime) -> Result<bool, E>,
}

/// The furthest step that fails, given that 0 does and `passing` does not.
fn edge<E>(mut passing: i32, fails: impl Fn(i32) -> Result<bool, E>) -> Result<i32, E> {
    let mut failing = 0_i32;
    while failing.abs_diff(passing) > 1 {
        let middle = failing.midpoint(passing);
        *(if fails(middle)? { &mut failing } else { &mut passing }) = middle;
    }
    Ok(failing)
}

fn days_between(earlier: &ZonedDateTime, later: &ZonedDateTime) -> i32 {
    (later.date().duration_since(earlier.date()).as_hours() / 24) as i32
}

impl<E> Days<'_, E> {
    /// As in "on the last day of a month". `None` for a failure that users will not meet within a year.
    pub fn describe(&self, failing: &ZonedDateTime, passing: &ZonedDateTime) -> Result<Option<String>, E> {
        let apart = days_between(failing, passing);
        let to_an_ordinary_day = days_between(failing, &self.calendar.ordinary_day());
        if self.fails_on_all([apart, to_an_ordinary_day].map(|days| days_after(failing, days)))?
            && !(self.fails)(&days_after(passing, -apart + i32::from(apart == 0)))?
        {
            return self.hours(failing, passing).map(Some);
        }
        if apart <= 0 && self.fails_on_all(LATER_DAYS.map(|days| days_after(failing, days)))? {
            let first =
                days_after(failing, edge(apart - 1, |days| (self.fails)(&days_after(failing, days)))?);
            let is_real = self.calendar.is_in_the_coming_year(&first) && !self.is_only_ahead(&first)?;
            return is_real
                .then(|| self.first_day(first).map(|day| format!("from {} on", day_in_words(&day))))
                .transpose();
        }
        let [first, last] = [self.furthest(failing, -1)?, self.furthest(failing, 1)?];
        Ok(Some(match (first, last) {
            (Some(first), Some(last)) => self.stretch(&first, &last)?,
            (None, Some(last)) => format!("until {}", day_in_words(&last)),
            (_, None) => format!("on many days, such as {}", day_in_words(failing)),
        }))
    }

    fn fails_on_all(&self, moments: impl IntoIterator<Item = ZonedDateTime>) -> Result<bool, E> {
        moments
            .into_iter()
            .map(|moment| (self.fails)(&moment))
            .find(|it| !matches!(it, Ok(true)))
            .unwrap_or(Ok(true))
    }

    /// It has passed at the same time on the day before, but may have begun to fail later that day.
    fn first_day(&self, first: ZonedDateTime) -> Result<ZonedDateTime, E> {
        let [local, utc] = [first.time_zone(), &TimeZone::UTC].map(|zone| at(first.date(), 0, 0, zone));
        Ok(if (self.fails)(&local.min(utc).saturating_sub(1.minute()))? {
            days_after(&first, -1)
        } else {
            first
        })
    }

    /// A test that compares the date with that of something outside the run fails as soon as it is ahead. One that is
    /// written for today passes up to a midnight, and no further.
    fn is_only_ahead(&self, first: &ZonedDateTime) -> Result<bool, E> {
        let now = &self.calendar.now;
        if !(0..=2).contains(&days_between(now, first)) || (self.fails)(now)? {
            return Ok(false);
        }
        for zone in [now.time_zone(), &TimeZone::UTC] {
            let midnight = at(first.date(), 0, 0, zone);
            if !(self.fails)(&midnight.saturating_sub(1.minute()))? && (self.fails)(&midnight)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// For a test that fails at one time of any day, and passes at another.
    pub fn hours(&self, failing: &ZonedDateTime, passing: &ZonedDateTime) -> Result<String, E> {
        let start = at(failing.date(), failing.hour(), 20, failing.time_zone()).saturating_add(20.seconds());
        let fails = |hours: i32| (self.fails)(&start.saturating_add(hours.hours()));
        let until_it_passes = i32::from(passing.hour() - failing.hour()).rem_euclid(24);
        if until_it_passes == 0 || !fails(0)? {
            return Ok(format!("at some times of the day, such as {}", failing.strftime("%H:%M:%S")));
        }
        let hour = |after: i32| match (i32::from(failing.hour()) + after).rem_euclid(24) {
            0 => "midnight".to_owned(),
            hour => format!("{hour}:00"),
        };
        Ok(format!(
            "between {} and {}",
            hour(edge(until_it_passes - 24, fails)?),
            hour(edge(until_it_passes, fails)? + 1)
        ))
    }

    /// The end of the stretch of days on which it fails, in one `direction`.
    fn furthest(&self, failing: &ZonedDateTime, direction: i32) -> Result<Option<ZonedDateTime>, E> {
        let (mut known, mut step) = (failing.clone(), 1);
        while (self.fails)(&days_after(&known, step * direction))? {
            (known, step) = (days_after(&known, step * direction), 2 * step);
            if step > LONGEST_STRETCH {
                return Ok(None);
            }
        }
        Ok(Some(days_after(&known, edge(step * direction, |days| (self.fails)(&days_after(&known, days)))?)))
    }

    fn stretch(&self, first: &ZonedDateTime, last: &ZonedDateTime) -> Result<String, E> {
        let length = days_between(first, last) + 1;
        if length < 7 && self.fails_on_all([7, 35, 98].map(|days| days_after(first, days)))? {
            let names: Vec<String> =
                (0..length).map(|days| days_after(first, days).strftime("%As").to_string()).collect();
            return Ok(format!("on {}", names.join(" and ")));
        }
        if let Some(words) = self.part_of_a_month(first, last, length)? {
            return Ok(words);
        }
        let zone = first.time_zone();
        let change = zone.following(days_after(first, -1).timestamp()).next();
        Ok(match change.filter(|change| change.timestamp() <= days_after(last, 2).timestamp()) {
            Some(_) if length <= 2 => "on a day when the clocks change".to_owned(),
            Some(_) if length <= DAYS_NEAR_A_CHANGE => {
                format!("on {length} days around a change of the clocks")
            }
            Some(change) if change.timestamp() <= days_after(first, 1).timestamp() => {
                format!("in {} time", if change.dst().is_dst() { "summer" } else { "standard" })
            }
            _ if length == 1 => format!("on {}", day_in_words(first)),
            _ => format!("on days from {} to {}", day_in_words(first), day_in_words(last)),
        })
    }

    fn part_of_a_month(
        &self,
        first: &ZonedDateTime,
        last: &ZonedDateTime,
        length: i32,
    ) -> Result<Option<String>, E> {
        let (is_start, is_end) = (first.day() == 1, last.day() == last.days_in_month());
        let month = |moment: &ZonedDateTime| moment.strftime("%B").to_string();
        if is_start && is_end {
            return Ok(Some(match length {
                ..=31 => format!("in {}", month(first)),
                365.. if first.month() == 1 => format!("in {}", first.year()),
                _ => format!("from {} to {}", month(first), month(last)),
            }));
        } else if is_start == is_end || length > 31 {
            return Ok(None);
        }
        let (side, own) = if is_start { ("first", first) } else { ("last", last) };
        let after = |months: i32| {
            let then = own.saturating_add(months.months());
            if is_start { then } else { then.last_of_month().unwrap_or(then) }
        };
        let days = if length == 1 { "day".to_owned() } else { format!("{length} days") };
        let of = match own.month() {
            _ if self.fails_on_all([1, 2, 4].map(after))? => "a month".to_owned(),
            2 if own.day() == 29 && length == 1 && !(self.fails)(&after(-12))? => {
                return Ok(Some("on a leap day".to_owned()));
            }
            _ if [1, 2, 3, 5]
                .into_iter()
                .map(|months| (self.fails)(&after(months)))
                .collect::<Result<Vec<_>, E>>()?
                .contains(&true) =>
            {
                "some months".to_owned()
            }
            1 if is_start => "a year".to_owned(),
            12 if is_end => "a year".to_owned(),
            _ => month(own),
        };
        Ok(Some(format!("on the {side} {days} of {of}")))
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::{Weekday, date};

    use super::super::calendar::milliseconds;
    use super::*;

    /// What a hunt says on each of these days, of a test that `fails` at some moments.
    #[track_caller]
    fn check(zone: &str, words: &str, fails: impl Fn(&ZonedDateTime) -> bool) {
        for today in date(2027, 1, 2).series(1.day()).take(365) {
            let calendar = Calendar::new(milliseconds(&at(today, 9, 40, &TimeZone::UTC)), Some(zone));
            let (failing, passing) = if fails(&calendar.now) {
                (Some(calendar.now.clone()), calendar.other_days().into_iter().find(|day| !fails(day)))
            } else {
                let days = [calendar.last_day_of_the_year()].into_iter().chain(calendar.awkward_days());
                (days.into_iter().find(&fails), Some(calendar.now.clone()))
            };
            let days = Days::<()> { calendar: &calendar, fails: &|moment| Ok(fails(moment)) };
            let said = failing
                .zip(passing)
                .and_then(|(failing, passing)| days.describe(&failing, &passing).unwrap());
            assert!(said.as_deref().unwrap_or("nothing").contains(words), "{said:?} on {today}");
        }
    }

    #[test]
    fn the_ends_of_months_and_years_are_named_on_any_day() {
        check("UTC", "on the last day of a month", |it| it.day() == it.days_in_month());
        check("Pacific/Auckland", "on the last day of a month", |it| it.day() == it.days_in_month());
        check("UTC", "on the first 9 days of a month", |it| it.day() < 10);
        check("UTC", "on the last day of a year", |it| (it.month(), it.day()) == (12, 31));
        check("UTC", "on a leap day", |it| (it.month(), it.day()) == (2, 29));
        check("UTC", "of some months", |it| it.day() > it.saturating_add(1.month()).days_in_month());
        check("UTC", "in January", |it| it.month() == 1);
    }

    #[test]
    fn weekdays_hours_and_changes_of_the_clocks_are_named_on_any_day() {
        check("UTC", "on Saturdays and Sundays", |it| {
            matches!(it.weekday(), Weekday::Saturday | Weekday::Sunday)
        });
        check("UTC", "between 12:00 and 14:00", |it| (12..14).contains(&it.hour()));
        check("America/New_York", "on a day when the clocks change", |it| {
            it.saturating_add(24.hours()).date() != days_after(it, 1).date()
        });
        check("Europe/Paris", "in summer time", |it| it.offset().seconds() == 7200);
    }

    #[test]
    fn an_expiry_is_named_before_and_after_it_unless_it_is_far_off() {
        check("UTC", "from 3 March 2027 on", |it| it.date() >= date(2027, 3, 3));
        check("UTC", "nothing", |it| it.date() >= date(2029, 2, 1));
    }

    #[test]
    fn an_expiry_within_a_day_is_taken_for_a_comparison_with_the_outside() {
        let calendar = Calendar::new(milliseconds(&at(date(2027, 6, 9), 9, 40, &TimeZone::UTC)), Some("UTC"));
        for (hours, words) in [(1, None), (24, None), (82, Some("from 12 June 2027 on"))] {
            let limit = calendar.now.saturating_add(hours.hours());
            let days = Days::<()> { calendar: &calendar, fails: &|moment| Ok(moment > limit) };
            assert_eq!(
                days.describe(&calendar.last_day_of_the_year(), &calendar.now).unwrap().as_deref(),
                words
            );
        }
    }
}
