//! The memory that the processes of a run share. All of it is atomic, and starts as zeros.
//!
//! One file in memory holds the library, then the [`Memory`] and then the [`Journal`]. So a process that has the
//! library can find the rest. Pages that are never touched take no room.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64, AtomicUsize};

use super::file_times::FileTimes;
use super::log::Record;
use super::shared_clock::SharedClock;
use super::timing::WALL_LAG;

/// Both are multiples of any page size.
pub const MEMORY_AT: usize = 4 << 20;
pub const JOURNAL_AT: usize = MEMORY_AT + size_of::<Memory>().next_multiple_of(1 << 20);
pub const FILE_LENGTH: usize = JOURNAL_AT + size_of::<Journal>();

/// Linux has no higher id of a process or a thread.
const IDS: usize = 1 << 22;
const PORTS: usize = 1 << 16;
const NAMES: usize = 1 << 20;
const IN_LIBRARY: u32 = 1 << 31;

#[repr(C)]
pub struct Memory {
    // Written by evloop before the command starts.
    pub run_id: AtomicU64,
    pub log_level: AtomicU8,
    pub is_self_contained: AtomicBool,
    /// The virtual monotonic clock as the run starts, and what the wall clock adds to it until a plan sets the date.
    pub start: AtomicU64,
    pub wall_offset: AtomicU64,
    /// The device of all pipes that have no name, and the inodes of what evloop itself has inherited.
    pub pipe_device: AtomicU64,
    pub inherited: [AtomicU64; 64],

    pub clock: SharedClock,
    /// The thread that has the turn, and how often a loop has called the library.
    pub turn: AtomicU32,
    pub calls: AtomicU64,
    /// Some program of the run that is not Node may be woken by a write.
    pub has_readers: AtomicBool,
    pub has_ended: AtomicBool,
    /// The script has found that the program will not end.
    pub is_endless: AtomicBool,
    /// The sum of the delays that the plan has given.
    pub delayed: AtomicU64,
    /// The version of libuv that has last passed its check.
    pub checked_libuv: AtomicU32,
    outside: AtomicU32,
    /// The scopes that have talked to the outside, and how many entries that has taken.
    talkers: [AtomicU32; NAMES],
    talker_count: AtomicUsize,

    /// How many calls of `connect` are under way.
    pub connecting: AtomicU32,
    /// For each TCP port, two words on the steered server there.
    pub listeners: [[AtomicU64; 2]; PORTS],
    /// For each port of steered clients, the ports of the servers that have yet to accept them. Linux gives the same
    /// port to connections that lead to different servers.
    clients: [[AtomicU16; 16]; PORTS],
    /// By its hash, an address outside the run, and the virtual and the real time at which it was last tried.
    pub attempts: [[AtomicU64; 3]; 1 << 10],
    /// By its name, the scope that has started a worker or a child.
    scopes: [AtomicU64; NAMES],
    /// For each thread that the library answers for, its process.
    threads: [AtomicU32; IDS],
    /// For each process, whether it has asked the kernel for a signal at some time.
    alarms: [AtomicBool; IDS],
    pub file_times: FileTimes<{ 1 << 20 }>,
}

/// Something whose timing evloop does not control.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outside {
    Socket,
    Input,
    Program,
    Thread,
    Job,
    /// One so long that the clock followed the real one.
    Turn,
    /// These two are only ever awaited.
    Server,
    FileWatch,
}

impl Outside {
    pub const ALL: [Self; 8] = [
        Self::Socket,
        Self::Input,
        Self::Program,
        Self::Thread,
        Self::Job,
        Self::Turn,
        Self::Server,
        Self::FileWatch,
    ];
}

impl Memory {
    /// A name in the abstract namespace.
    pub fn socket_name(&self) -> String {
        format!("evloop-{:x}", self.run_id.load(Relaxed))
    }

    pub fn wall_time(&self, monotonic: u64) -> u64 {
        monotonic + self.wall_offset.load(Relaxed) - WALL_LAG
    }

    pub fn is_inherited(&self, inode: u64) -> bool {
        self.inherited.iter().any(|known| known.load(Relaxed) == inode)
    }

    pub fn note(&self, outside: Outside) {
        self.outside.fetch_or(1 << outside as u32, SeqCst);
    }

    /// What has had a part in the run.
    pub fn outside(&self) -> Vec<Outside> {
        let bits = self.outside.load(SeqCst);
        Outside::ALL.into_iter().filter(|&outside| bits >> outside as u32 & 1 != 0).collect()
    }

    pub fn note_client(&self, port: u16, server_port: u16) {
        let slots = &self.clients[usize::from(port)];
        // Clients that were never accepted may have filled them.
        if !slots.iter().any(|slot| slot.compare_exchange(0, server_port, SeqCst, SeqCst).is_ok()) {
            slots[usize::from(server_port) % slots.len()].store(server_port, SeqCst);
        }
    }

    /// Forgets that client, and tells whether it had been noted.
    pub fn take_client(&self, port: u16, server_port: u16) -> bool {
        let slots = &self.clients[usize::from(port)];
        slots.iter().any(|slot| slot.compare_exchange(server_port, 0, SeqCst, SeqCst).is_ok())
    }

    pub fn note_talk_to_the_outside(&self, scope: u32) {
        let last = self.talker_count.load(SeqCst).checked_sub(1).and_then(|last| self.talkers.get(last));
        if last.is_none_or(|last| last.load(SeqCst) != scope) {
            self.talkers
                .get(self.talker_count.fetch_add(1, SeqCst))
                .inspect(|slot| slot.store(scope, SeqCst));
        }
    }

    /// A scope may come more than once.
    pub fn talkers(&self) -> impl Iterator<Item = u32> {
        self.talkers.iter().take(self.talker_count.load(SeqCst)).map(|slot| slot.load(SeqCst))
    }

    /// With a `pid` of 0, the library no longer answers for the thread.
    pub fn mark_thread(&self, thread: u32, pid: u32, is_in_library: bool) {
        self.threads[thread as usize % IDS].store(pid | if is_in_library { IN_LIBRARY } else { 0 }, Relaxed);
    }

    pub fn is_marked(&self, thread: u32, pid: u32) -> bool {
        self.threads[thread as usize % IDS].load(Relaxed) & !IN_LIBRARY == pid
    }

    pub fn is_steered(&self, pid: u32) -> bool {
        self.is_marked(pid, pid)
    }

    /// If it sleeps there, it is not blocked: it will go on by itself.
    pub fn is_in_library(&self, thread: u32) -> bool {
        self.threads[thread as usize % IDS].load(Relaxed) & IN_LIBRARY != 0
    }

    pub fn hand_down(&self, scope: u32, name: u32) {
        self.scopes[name as usize % NAMES].store(u64::from(name) << 32 | u64::from(scope), SeqCst);
    }

    pub fn scope_handed_to(&self, name: u32) -> Option<u32> {
        let entry = self.scopes[name as usize % NAMES].load(SeqCst);
        (entry != 0 && entry >> 32 == u64::from(name)).then_some(entry as u32)
    }

    pub fn alarm_of(&self, pid: u32) -> &AtomicBool {
        &self.alarms[pid as usize % IDS]
    }
}

/// What only Nodes need: the token of the plan, the option that loads the script, and the log.
#[repr(C)]
pub struct Journal {
    log_length: AtomicUsize,
    pub token: Text<{ 1 << 26 }>,
    pub script_option: Text<{ 1 << 13 }>,
    log: [AtomicU64; 1 << 26],
}

#[repr(C)]
pub struct Text<const ROOM: usize> {
    length: AtomicUsize,
    bytes: [AtomicU8; ROOM],
}

impl<const ROOM: usize> Text<ROOM> {
    /// `None` if it is too long.
    pub fn set(&self, text: &str) -> Option<()> {
        self.bytes
            .get(..text.len())?
            .iter()
            .zip(text.bytes())
            .for_each(|(slot, byte)| slot.store(byte, Relaxed));
        self.length.store(text.len(), SeqCst);
        Some(())
    }

    pub fn get(&self) -> String {
        let bytes = self.bytes.iter().take(self.length.load(SeqCst)).map(|byte| byte.load(Relaxed));
        String::from_utf8(bytes.collect()).unwrap_or_default()
    }
}

impl Journal {
    /// The second half of the log is kept for what `is_essential`, and the rest is dropped.
    pub fn append(&self, record: &Record, is_essential: bool) {
        if is_essential || self.log_length.load(SeqCst) < self.log.len() / 2 {
            let words = record.encode();
            let start = self.log_length.fetch_add(words.len(), SeqCst);
            let room = self.log.get(start..start + words.len()).unwrap_or_default();
            room.iter().zip(words).for_each(|(slot, word)| slot.store(word, Relaxed));
        }
    }

    /// For [`Record::decode`].
    pub fn log(&self) -> impl Iterator<Item = u64> {
        self.log.iter().take(self.log_length.load(SeqCst)).map(|word| word.load(Relaxed))
    }
}
