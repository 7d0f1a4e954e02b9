//! The library and the shared memory of a run. Both are files in memory, which vanish with this process.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::process::Command;
use std::time::{Duration, SystemTime};

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::time::{ClockId, clock_gettime};

use super::Setup;
use super::protocol::layout::{self, Outside};
use super::protocol::{Invitation, SECOND, VARIABLE};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libevloop_preload.so"));

pub(super) struct Shared {
    library: File,
    memory: File,
}

impl Shared {
    pub fn create(setup: &Setup) -> io::Result<Self> {
        let [library, memory] =
            ["evloop-preload", "evloop-run"].map(|name| memfd_create(name, MemfdFlags::CLOEXEC));
        let mut own = Self { library: library?.into(), memory: memory?.into() };
        own.library.write_all(LIBRARY)?;
        own.memory.set_len(8 * layout::WORDS as u64)?;
        let plan = setup.plan.clone().unwrap_or_default().to_string();
        if plan.len() > 8 * layout::PLAN.len() {
            return Err(io::Error::other("the schedule has too many delays"));
        }
        own.memory.write_all_at(plan.as_bytes(), 8 * layout::PLAN.start as u64)?;
        // Both clocks start on a whole second, so that runs are alike in all but their date.
        let start = (clock_gettime(ClockId::Monotonic).tv_sec as u64 + 1) * SECOND;
        let date = (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() + 1) * SECOND;
        for (word, value) in [
            (layout::REAL_TIME, setup.real_time.into()),
            (layout::LOG_LEVEL, setup.log_level as u64),
            (layout::PLAN_LENGTH, plan.len() as u64),
            (layout::START, start),
            (layout::FRONTIER, start),
            (layout::WALL_OFFSET, date.saturating_sub(start)),
        ] {
            own.memory.write_all_at(&value.to_ne_bytes(), 8 * word as u64)?;
        }
        Ok(own)
    }

    pub fn invite(&self, command: &mut Command, socket: &str) {
        let spawner = std::process::id();
        let [library, memory] =
            [&self.library, &self.memory].map(|file| format!("/proc/{spawner}/fd/{}", file.as_raw_fd()));
        let invitation = Invitation { library, memory, socket: socket.to_owned(), spawner, lineage: 0 };
        command.env("LD_PRELOAD", invitation.preload(&std::env::var("LD_PRELOAD").unwrap_or_default()));
        command.env(VARIABLE, invitation.words());
    }

    fn word(&self, index: usize) -> u64 {
        let mut bytes = [0; 8];
        self.memory.read_exact_at(&mut bytes, 8 * index as u64).map_or(0, |()| u64::from_ne_bytes(bytes))
    }

    pub fn virtual_time(&self) -> Duration {
        Duration::from_nanos(self.word(layout::FRONTIER).saturating_sub(self.word(layout::START)))
    }

    pub fn log(&self) -> Vec<u8> {
        let mut bytes = vec![0; 8 * layout::LOG.len().min(self.word(layout::LOG_LENGTH) as usize)];
        _ = self.memory.read_exact_at(&mut bytes, 8 * layout::LOG.start as u64);
        bytes
    }

    pub fn outside(&self) -> Vec<Outside> {
        let bits = self.word(layout::OUTSIDE);
        Outside::ALL.into_iter().filter(|outside| bits & outside.bit() != 0).collect()
    }
}
