//! What evloop and the preloaded library agree on. Both compile these files, so they use only `std`.

// Each side uses its own half.
#![allow(dead_code)]

pub mod layout;
pub mod log;
pub mod message;
pub mod plan;

/// Times are in nanoseconds, except for the delays of a plan.
pub const US: u64 = 1000;
pub const MS: u64 = 1000 * US;
pub const SECOND: u64 = 1000 * MS;
pub const NEVER: u64 = u64::MAX;

/// Holds the words of an [`Invitation`].
pub const VARIABLE: &str = "EVLOOP_STEER";

/// How a process finds the run that it belongs to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invitation {
    pub library: String,
    pub memory: String,
    /// A name in the abstract namespace.
    pub socket: String,
    /// The nearest ancestor that is steered, or evloop.
    pub spawner: u32,
    /// Stands for which of its spawns this process descends from.
    pub lineage: u32,
}

impl Invitation {
    pub fn parse(text: &str) -> Option<Self> {
        let [library, memory, socket, spawner, lineage] = text.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let [library, memory, socket] = [library, memory, socket].map(str::to_owned);
        Some(Self { library, memory, socket, spawner: spawner.parse().ok()?, lineage: lineage.parse().ok()? })
    }

    pub fn words(&self) -> String {
        let Self { library, memory, socket, spawner, lineage } = self;
        format!("{library}:{memory}:{socket}:{spawner}:{lineage}")
    }

    /// The value of `LD_PRELOAD`, given the one that the user has.
    pub fn preload(&self, theirs: &str) -> String {
        [&*self.library, &without_library(theirs)].join(":").trim_end_matches(':').to_owned()
    }
}

/// Takes any evloop's library out of a value of `LD_PRELOAD`.
pub fn without_library(preload: &str) -> String {
    let is_ours = |path: &str| path.starts_with("/proc/") && path.contains("/fd/");
    preload.split([':', ' ']).filter(|path| !path.is_empty() && !is_ours(path)).collect::<Vec<_>>().join(":")
}

/// A hash that tokens depend on, so it must never change. Each round is SplitMix64's.
pub fn mix(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0, |hash: u64, part| {
        let hash = (hash ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        hash ^ hash >> 31
    })
}
