//! What a steered loop and evloop say to each other, over the loop's own socket.

pub const BYTES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Message {
    /// From a new loop, with the name that it would like. The versions are those of V8 and libuv.
    Hello {
        thread: u32,
        name: u32,
        v8: u32,
        libuv: u32,
    },
    /// The answer. With no name, the process must run as if the library were not there.
    Welcome {
        name: Option<u32>,
    },
    /// The loop sleeps until `due`, by the real clock plus all skipped time. `sleep` numbers its sleeps.
    Asleep {
        sleep: u64,
        due: u64,
        awaits_outside: bool,
    },
    Awake,
    /// Nothing can happen before that sleep ends. A loop that `is_alone` need not ask again.
    Skip {
        sleep: u64,
        is_alone: bool,
    },
}

impl Message {
    pub fn encode(self) -> [u8; BYTES] {
        let words: [u64; 4] = match self {
            Self::Hello { thread, name, v8, libuv } => {
                [0, thread.into(), name.into(), u64::from(v8) << 32 | u64::from(libuv)]
            }
            Self::Welcome { name } => [1, name.is_some().into(), name.unwrap_or(0).into(), 0],
            Self::Asleep { sleep, due, awaits_outside } => [2, sleep, due, awaits_outside.into()],
            Self::Awake => [3, 0, 0, 0],
            Self::Skip { sleep, is_alone } => [4, sleep, is_alone.into(), 0],
        };
        std::array::from_fn(|index| words[index / 8].to_le_bytes()[index % 8])
    }

    pub fn decode(bytes: &[u8; BYTES]) -> Option<Self> {
        let word = |number: usize| u64::from_le_bytes(std::array::from_fn(|index| bytes[8 * number + index]));
        let [kind, a, b, c] = std::array::from_fn(word);
        Some(match kind {
            0 => Self::Hello { thread: a as u32, name: b as u32, v8: (c >> 32) as u32, libuv: c as u32 },
            1 => Self::Welcome { name: (a != 0).then_some(b as u32) },
            2 => Self::Asleep { sleep: a, due: b, awaits_outside: c != 0 },
            3 => Self::Awake,
            4 => Self::Skip { sleep: a, is_alone: b != 0 },
            _ => return None,
        })
    }
}

#[test]
fn every_message_survives_its_encoding() {
    for message in [
        Message::Hello { thread: 7, name: u32::MAX, v8: 14, libuv: 0x01_34_01 },
        Message::Welcome { name: Some(0) },
        Message::Welcome { name: None },
        Message::Asleep { sleep: 3, due: u64::MAX, awaits_outside: true },
        Message::Awake,
        Message::Skip { sleep: 3, is_alone: true },
    ] {
        assert_eq!(Message::decode(&message.encode()), Some(message));
    }
}
