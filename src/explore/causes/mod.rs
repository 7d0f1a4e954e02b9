//! What it takes for each order to happen, in plain words.
//!
//! An order's causes start with the luck that its schedule needs. That may be just as true of another order, so
//! facts about its callbacks follow, as few as tell it from all the others.
//!
//! Invariant: all the causes of an order are true of its schedule, and one of them is false of each other order's.

mod course;
mod facts;
mod words;

use std::cmp::Reverse;

pub(super) use course::{Course, Name};

use course::Luck;
use facts::{Comparison, Orders};
use words::Words;

/// Beyond this, the least of an order's luck is left unsaid.
const MOST_LUCK: usize = 3;

/// The causes of each course. `usual` is the index of the usual order's, which has none.
pub(super) fn of(courses: &[Course], usual: Option<usize>) -> Vec<Vec<String>> {
    let (mut comparison, words) = (Comparison::new(courses), Words::new(courses));
    let causes_of = |(index, course): (usize, &Course)| {
        if usual == Some(index) {
            return Vec::new();
        }
        let luck = telling_luck(course, usual.map(|usual| &courses[usual]));
        let ruled_out = comparison.is_thorough().then(|| ruled_out_by(&luck, course, courses));
        let facts = comparison.facts_of(index, ruled_out);
        let mut causes: Vec<String> = luck.iter().map(|luck| words.luck(luck)).collect();
        causes.extend(words.facts(&facts));
        // A search for one output has no other order to compare with.
        if causes.is_empty() {
            causes.extend(course.luck.iter().take(MOST_LUCK).map(|luck| words.luck(luck)));
            causes.dedup();
        }
        if causes.is_empty() {
            causes.push("things take a little more or less time than usual".to_owned());
        }
        causes
    };
    courses.iter().enumerate().map(causes_of).collect()
}

fn telling_luck(course: &Course, usual: Option<&Course>) -> Vec<Luck> {
    let is_telling = |&(index, luck): &(usize, &Luck)| match luck {
        Luck::Stretch(stretch) => {
            !course.luck.iter().enumerate().any(|(place, other)| other.implies(stretch, place > index))
        }
        // It may be the luck of an inner round trip, which says nothing of the request as a whole.
        Luck::Poll { poll, .. } => {
            poll.is_first() && !course.belies(luck) && usual.is_some_and(|usual| usual.belies(luck))
        }
        Luck::Overtakes { .. } => false,
        _ => true,
    };
    let mut telling: Vec<Luck> = Vec::new();
    for (_, luck) in course.luck.iter().enumerate().filter(is_telling) {
        if !telling.contains(luck) {
            telling.push(luck.clone());
        }
    }
    while telling.len() > MOST_LUCK {
        let least = (0..telling.len()).min_by_key(|&index| (telling[index].delay_ms(), Reverse(index)));
        telling.remove(least.unwrap_or_default());
    }
    // The search's own usual schedule may give another order than `--virtual` does. That order departs from
    // nothing, and comes about because what the usual order needs does not happen.
    if telling.is_empty() {
        let missed = usual.into_iter().flat_map(|usual| usual.luck.iter().filter(|luck| !usual.belies(luck)));
        telling.extend(missed.filter(|luck| course.belies(luck)).find_map(Luck::contrary));
    }
    telling
}

fn ruled_out_by(luck: &[Luck], own: &Course, courses: &[Course]) -> Orders {
    // The same words can fit two stretches of one run, and then they prove nothing.
    let luck: Vec<&Luck> = luck.iter().filter(|luck| !own.belies(luck)).collect();
    courses
        .iter()
        .map(|other| luck.iter().any(|luck| other.belies(luck) && !other.luck.contains(luck)))
        .collect()
}
