//! What the library did, as records in the shared memory. They outlive a process that is killed.

use alloc::vec::Vec;

use super::plan::{Choice, Kind};

/// How much is logged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Nothing,
    Choices,
    /// Also what poll delivers, the output, and the notes of a script.
    Everything,
}

/// A script logs a note by writing to this descriptor, which is never open.
pub const NOTES: i32 = 0x7fff_fff0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// The plan was asked, and gave this many microseconds.
    Chose(Choice, u32),
    /// A pool job was submitted, with its number.
    Submitted(u32),
    /// The job or the readiness that a choice is about has reached the loop.
    Delivered(Choice),
    Note,
    /// What the loop wrote to standard output or error.
    Output,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub loop_name: u32,
    /// Virtual, and since the start of the run.
    pub time: u64,
    pub event: Event,
    pub text: Vec<u8>,
}

const HEAD: usize = 4;

impl Record {
    pub fn encode(&self) -> Vec<u64> {
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let (tag, choice, value) = match self.event {
            Event::Chose(choice, delay) => (1, Some(choice), delay),
            Event::Submitted(number) => (2, None, number),
            Event::Delivered(choice) => (3, Some(choice), 0),
            Event::Note => (4, None, 0),
            Event::Output => (5, None, 0),
        };
        let (kind, place) =
            choice.map_or((0, 0), |choice| (choice.kind as u32, pair(choice.number, choice.step)));
        let head =
            [pair(self.text.len() as u32, tag << 8 | kind), pair(self.loop_name, value), self.time, place];
        head.into_iter().chain(words_of(&self.text)).collect()
    }

    /// Takes the first record off `words`. One that a killed process never began ends the log.
    fn decode(words: &mut &[u64]) -> Option<Self> {
        let &[first, second, time, place] = words.first_chunk::<HEAD>()?;
        let (length, loop_name, value) = ((first >> 32) as usize, (second >> 32) as u32, second as u32);
        let (own, rest) = words.split_at_checked(HEAD + length.div_ceil(8))?;
        let kind = *Kind::ALL.get(usize::from(first as u8))?;
        let choice = Choice { loop_name, kind, number: (place >> 32) as u32, step: place as u32 };
        let event = match first as u32 >> 8 {
            1 => Event::Chose(choice, value),
            2 => Event::Submitted(value),
            3 => Event::Delivered(choice),
            4 => Event::Note,
            5 => Event::Output,
            _ => return None,
        };
        *words = rest;
        Some(Self { loop_name, time, event, text: bytes_of(own[HEAD..].iter().copied(), length) })
    }
}

pub fn decode_all(bytes: &[u8]) -> Vec<Record> {
    let words: Vec<u64> = words_of(bytes).collect();
    let mut rest = &words[..];
    core::iter::from_fn(|| Record::decode(&mut rest)).collect()
}

fn words_of(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let word =
        |chunk: &[u8]| u64::from_ne_bytes(core::array::from_fn(|at| chunk.get(at).copied().unwrap_or(0)));
    bytes.chunks(8).map(word)
}

fn bytes_of(words: impl Iterator<Item = u64>, length: usize) -> Vec<u8> {
    words.flat_map(u64::to_ne_bytes).take(length).collect()
}

#[test]
fn records_are_read_back_up_to_a_gap() {
    let choice = Choice { loop_name: 9, kind: Kind::Ready, number: 3, step: u32::MAX };
    let events =
        [(Event::Chose(choice, 1500), ""), (Event::Note, "nine byte"), (Event::Delivered(choice), "")];
    let records =
        events.map(|(event, text)| Record { loop_name: 9, time: 1 << 40, event, text: text.into() });
    let words: Vec<u64> = records.iter().flat_map(Record::encode).chain([0; 8]).collect();
    assert_eq!(decode_all(&bytes_of(words.into_iter(), usize::MAX)), records);
}
