//! What a steered loop and evloop say to each other, over the loop's own socket.

use super::memory::Outside;

pub const BYTES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Message {
    /// A new loop, with the name that it would like. Its first wait follows.
    Hello {
        name: u32,
        is_worker: bool,
    },
    /// In place of that: this Node runs on its own timing, or is steered though evloop does not know it.
    Unknown(Unknown),
    /// The loop gives up the turn. The first that can be woken by a poll has that poll's descriptor with it.
    Wait(Wait),
    /// From another thread: the wait of that number is over.
    Wake {
        number: u32,
    },
    End,
    /// From evloop.
    Turn(Turn),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unknown {
    /// The major version of V8, and libuv's as `uv_version` gives it.
    pub v8: u32,
    pub libuv: u32,
    pub is_steered: bool,
    /// The index of what libuv does otherwise than `ASSUMPTIONS` says.
    pub broken_assumption: Option<u8>,
}

/// What evloop relies on libuv to do, each to follow "does not".
pub const ASSUMPTIONS: [&str; 5] = [
    "read the coarse clock for its timers",
    "poll with epoll",
    "start its pool with a semaphore",
    "queue a job under one lock",
    "report a finished job under its loop's lock",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wait {
    pub thread: u32,
    pub number: u32,
    pub until: u64,
    pub ends_by: EndsBy,
    /// What real thing may be on its way to the loop.
    pub awaits: Option<Outside>,
    /// It has started a process or a thread, or sent a signal.
    pub has_disturbed: bool,
    pub has_written: bool,
}

/// What can end a wait before its time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EndsBy {
    Nothing,
    Wake,
    WakeOrPoll,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Turn {
    pub name: u32,
    pub now: u64,
    /// The loop may move the clock up to here without asking.
    pub lease: u64,
    /// Nothing else of the run can act, so it may also skip any wait for which nothing real is on its way.
    pub is_alone: bool,
    /// Another run will not have this turn at just this time.
    pub has_drifted: bool,
}

impl Message {
    pub fn encode(self) -> [u8; BYTES] {
        let (small, numbers, times): ([u8; 5], [u32; 2], [u64; 2]) = match self {
            Self::Hello { name, is_worker } => ([0, is_worker.into(), 0, 0, 0], [name, 0], [0; 2]),
            Self::Unknown(Unknown { v8, libuv, is_steered, broken_assumption }) => {
                ([1, is_steered.into(), broken_assumption.unwrap_or(u8::MAX), 0, 0], [v8, libuv], [0; 2])
            }
            Self::Wait(Wait { thread, number, until, ends_by, awaits, has_disturbed, has_written }) => {
                let awaits = awaits.map_or(u8::MAX, |outside| outside as u8);
                (
                    [2, has_disturbed.into(), has_written.into(), ends_by as u8, awaits],
                    [thread, number],
                    [until, 0],
                )
            }
            Self::Wake { number } => ([3, 0, 0, 0, 0], [number, 0], [0; 2]),
            Self::End => ([4, 0, 0, 0, 0], [0; 2], [0; 2]),
            Self::Turn(Turn { name, now, lease, is_alone, has_drifted }) => {
                ([5, is_alone.into(), has_drifted.into(), 0, 0], [name, 0], [now, lease])
            }
        };
        let mut bytes = [0; BYTES];
        bytes[..5].copy_from_slice(&small);
        bytes[8..16].copy_from_slice(numbers.map(u32::to_ne_bytes).as_flattened());
        bytes[16..].copy_from_slice(times.map(u64::to_ne_bytes).as_flattened());
        bytes
    }

    pub fn decode(bytes: &[u8; BYTES]) -> Option<Self> {
        let [kind, a, b, c, d, ..] = *bytes;
        let [first, second] = [2, 3].map(|index| u32::from_ne_bytes(bytes.as_chunks().0[index]));
        let [time, lease] = [2, 3].map(|index| u64::from_ne_bytes(bytes.as_chunks().0[index]));
        Some(match kind {
            0 => Self::Hello { name: first, is_worker: a != 0 },
            1 => Self::Unknown(Unknown {
                v8: first,
                libuv: second,
                is_steered: a != 0,
                broken_assumption: (usize::from(b) < ASSUMPTIONS.len()).then_some(b),
            }),
            2 => Self::Wait(Wait {
                thread: first,
                number: second,
                until: time,
                ends_by: *[EndsBy::Nothing, EndsBy::Wake, EndsBy::WakeOrPoll].get(usize::from(c))?,
                awaits: Outside::ALL.get(usize::from(d)).copied(),
                has_disturbed: a != 0,
                has_written: b != 0,
            }),
            3 => Self::Wake { number: first },
            4 => Self::End,
            5 => Self::Turn(Turn { name: first, now: time, lease, is_alone: a != 0, has_drifted: b != 0 }),
            _ => return None,
        })
    }
}

#[test]
fn every_message_survives_its_encoding() {
    let wait = Wait {
        thread: 7,
        number: 3,
        until: u64::MAX,
        ends_by: EndsBy::WakeOrPoll,
        awaits: Some(Outside::Job),
        has_disturbed: true,
        has_written: false,
    };
    for message in [
        Message::Hello { name: u32::MAX, is_worker: true },
        Message::Unknown(Unknown {
            v8: 14,
            libuv: 0x01_34_01,
            is_steered: false,
            broken_assumption: Some(0),
        }),
        Message::Unknown(Unknown { v8: 15, libuv: 0x01_40_00, is_steered: true, broken_assumption: None }),
        Message::Wait(wait),
        Message::Wait(Wait { awaits: None, ends_by: EndsBy::Nothing, has_written: true, ..wait }),
        Message::Wake { number: 3 },
        Message::End,
        Message::Turn(Turn { name: 1, now: 2, lease: 3, is_alone: true, has_drifted: false }),
    ] {
        assert_eq!(Message::decode(&message.encode()), Some(message));
    }
}
