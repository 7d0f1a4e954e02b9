//! The file that holds the library and the shared memory of a run. It is in memory, and has no name on any disk.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::sync::atomic::Ordering::SeqCst;
use std::time::UNIX_EPOCH;

use rustix::fs::{MemfdFlags, fstat, memfd_create};
use rustix::time::ClockId;

use super::Setup;
use super::platform::{mapping, read_clock, real_time};
use super::protocol::memory::{Journal, MEMORY_AT, Memory};
use super::protocol::{MS, PARENT_VARIABLE, SECOND, is_of_a_run, libraries_in};
use super::script::Script;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libevloop_preload.so"));
const _: () = assert!(LIBRARY.len() <= MEMORY_AT);

pub(super) struct Shared {
    file: File,
    pub memory: &'static Memory,
    pub journal: &'static Journal,
    /// As the run starts, in milliseconds since 1970.
    pub date: u64,
}

impl Shared {
    pub fn create(setup: &Setup, script: Option<&Script>) -> io::Result<Self> {
        if !cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_endian = "little")) {
            let own = std::env::consts::ARCH;
            return Err(io::Error::other(format!(
                "it knows the processors x86-64 and arm64, and this one is {own}"
            )));
        }
        if fs::read_link("/proc/self").ok() != Some(std::process::id().to_string().into()) {
            return Err(io::Error::other("it needs `/proc`, mounted for this process's own namespace"));
        }
        let inherited = inodes_of_streams();
        let mut file = File::from(memfd_create("evloop-preload", MemfdFlags::CLOEXEC)?);
        file.write_all(LIBRARY)?;
        let (memory, journal) = mapping::map(&file)?;
        let token = setup.plan.clone().unwrap_or_default().to_string();
        journal.token.set(&token).ok_or_else(|| io::Error::other("the schedule has too many delays"))?;
        let option = script.map(Script::option).unwrap_or_default();
        journal
            .script_option
            .set(option)
            .ok_or_else(|| io::Error::other("the path of the temporary folder is too long"))?;
        memory.run_id.store(fastrand::u64(..) ^ u64::from(std::process::id()), SeqCst);
        memory.log_level.store(setup.log_level as u8, SeqCst);
        memory.is_self_contained.store(setup.patience.is_some_and(|it| it.is_self_contained), SeqCst);
        memory.pipe_device.store(fstat(io::pipe()?.0)?.st_dev, SeqCst);
        memory.inherited.iter().zip(inherited).for_each(|(slot, inode)| slot.store(inode, SeqCst));
        // Both clocks start on a whole second, so that runs are alike in all but their date.
        let today = UNIX_EPOCH.elapsed().map_err(io::Error::other)?.as_nanos() as u64;
        let [start, today] = [real_time(), today].map(|time| (time / SECOND + 1) * SECOND);
        let date = setup.plan.as_ref().and_then(|plan| plan.date).map_or(today, |ms| ms * MS);
        memory.start.store(start, SeqCst);
        memory.wall_offset.store(date.saturating_sub(start), SeqCst);
        memory.clock.advance_to(start);
        memory.clock.beat(real_time());
        let own = Self { file, memory, journal, date: date / MS };
        own.note_clock_for_files(false);
        Ok(own)
    }

    /// The library comes first, so that it sees who calls it.
    pub fn preload_into(&self, command: &mut Command) {
        let (pid, theirs) = (std::process::id(), std::env::var_os("LD_PRELOAD").unwrap_or_default());
        let ours = format!("/proc/{pid}/fd/{}", self.file.as_raw_fd());
        let theirs = libraries_in(theirs.as_bytes()).filter(|library| !is_of_a_run(library));
        let all: Vec<&[u8]> = [ours.as_bytes()].into_iter().chain(theirs).collect();
        command
            .env("LD_PRELOAD", OsStr::from_bytes(&all.join(&b':')))
            .env(PARENT_VARIABLE, format!("{pid}:0"));
    }

    /// Other programs may change files from now on, while the clock `runs` or stands.
    pub fn note_clock_for_files(&self, runs: bool) {
        let [tick, real] = [ClockId::RealtimeCoarse, ClockId::Realtime].map(read_clock);
        self.memory.file_times.note_clock(tick, real, self.memory.wall_time(self.memory.clock.now()), runs);
    }

    pub fn virtual_time(&self) -> u64 {
        self.memory.clock.now() - self.memory.start.load(SeqCst)
    }
}

/// Of what this process has open.
fn inodes_of_streams() -> Vec<u64> {
    let open = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    open.flat_map(|entry| fs::metadata(entry.path())).filter(|it| !it.is_file()).map(|it| it.ino()).collect()
}
