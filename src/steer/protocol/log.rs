//! What the library did, as records in the shared memory. They outlive a process that is killed.

use alloc::vec::Vec;

use super::note::{Note, Origin};
use super::plan::{Choice, Kind};

/// How much is logged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Nothing,
    /// The delays that found their place.
    Delays,
    /// Also the choices that had none, and the notes of the script.
    Choices,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// The plan was asked, and gave this many microseconds.
    Chose(Choice, u32),
    /// A pool job has taken effect on the path that the text holds.
    Touched(Choice),
    Note(Note, Origin, u32),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub loop_name: u32,
    /// Virtual, and since the start of the run.
    pub time: u64,
    pub event: Event,
    pub text: Vec<u8>,
}

const HEAD: usize = 5;

impl Record {
    pub fn encode(&self) -> Vec<u64> {
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let (tag, kind, origin, step, value) = match self.event {
            Event::Chose(choice, delay) => (1, choice.kind as u32, choice.origin, choice.step, delay),
            Event::Touched(choice) => (2, choice.kind as u32, choice.origin, choice.step, 0),
            Event::Note(note, origin, value) => (3, note as u32, origin, 0, value),
        };
        let head = [
            pair(self.text.len() as u32, tag << 8 | kind),
            pair(self.loop_name, value),
            self.time,
            pair(origin.scope, origin.site),
            pair(origin.number, step),
        ];
        let word =
            |chunk: &[u8]| u64::from_ne_bytes(core::array::from_fn(|at| chunk.get(at).copied().unwrap_or(0)));
        head.into_iter().chain(self.text.chunks(8).map(word)).collect()
    }

    /// Takes the next record off `words`. One that a killed process never began ends the log.
    pub fn decode(words: &mut impl Iterator<Item = u64>) -> Option<Self> {
        let mut head = [0; HEAD];
        head.iter_mut().try_for_each(|word| words.next().map(|next| *word = next))?;
        let [(length, tags), (loop_name, value), _, (scope, site), (number, step)] =
            head.map(|word| ((word >> 32) as u32, word as u32));
        let (origin, index) = (Origin { scope, site, number }, usize::from(tags as u8));
        let choice = || Some(Choice { origin, kind: *Kind::ALL.get(index)?, step });
        let event = match tags >> 8 {
            1 => Event::Chose(choice()?, value),
            2 => Event::Touched(choice()?),
            3 => Event::Note(*Note::ALL.get(index)?, origin, value),
            _ => return None,
        };
        let text = words.take(length.div_ceil(8) as usize).flat_map(u64::to_ne_bytes).take(length as usize);
        Some(Self { loop_name, time: head[2], event, text: text.collect() })
    }
}

#[test]
fn records_are_read_back_up_to_a_gap() {
    let origin = Origin { scope: 9, site: 7, number: 3 };
    let choice = Choice { origin, kind: Kind::Ready, step: u32::MAX };
    let events = [
        (Event::Chose(choice, 1500), ""),
        (Event::Note(Note::Request, origin, 5), "nine byte"),
        (Event::Touched(choice), "/a"),
    ];
    let records =
        events.map(|(event, text)| Record { loop_name: 9, time: 1 << 40, event, text: text.into() });
    let mut words = records.iter().flat_map(Record::encode).chain([0; 8]);
    assert_eq!(core::iter::from_fn(|| Record::decode(&mut words)).collect::<Vec<_>>(), records);
}
