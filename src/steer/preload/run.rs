//! The run that this process belongs to, whether or not it is Node.

use alloc::vec::Vec;
use core::ffi::CStr;
use core::sync::atomic::Ordering::SeqCst;

use crate::protocol::memory::Memory;
use crate::protocol::{PARENT_VARIABLE, is_of_a_run, libraries_in};
use crate::sys::lock::Once;
use crate::sys::numbers::O_RDONLY;
use crate::sys::{self, symbols};

pub struct Run {
    /// The path that this library was loaded from.
    pub library: &'static CStr,
    pub memory: &'static Memory,
    /// `None` if a static program has filtered the environment.
    pub parent: Option<Parent>,
}

/// The nearest ancestor that is steered, or evloop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Parent {
    pub pid: u32,
    /// It stands for which of that one's spawns this process descends from.
    pub name_of_child: u32,
}

static RUN: Once<Run> = Once::new();

#[inline]
pub fn current() -> Option<&'static Run> {
    RUN.get()
}

/// The program then has the environment that it would have had without evloop.
pub fn hide_from_the_environment() {
    if let Some(preload) =
        sys::variable("LD_PRELOAD").map(libraries_in).filter(|all| all.clone().any(is_of_a_run))
    {
        sys::set_variable(
            "LD_PRELOAD",
            &preload.filter(|library| !is_of_a_run(library)).collect::<Vec<_>>().join(&b':'),
        );
        sys::set_variable(PARENT_VARIABLE, b"");
    }
}

impl Parent {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let (pid, name) = str::from_utf8(text).ok()?.split_once(':')?;
        Some(Self { pid: pid.parse().ok()?, name_of_child: name.parse().ok()? })
    }
}

impl Run {
    pub fn join() -> Option<&'static Self> {
        let library = Some(symbols::this_library()?.name).filter(|path| is_of_a_run(path.to_bytes()))?;
        let parent = sys::variable(PARENT_VARIABLE).and_then(Parent::parse);
        let own = RUN.set(Self { library, memory: sys::map_shared(library)?, parent });
        own.unmark_process();
        Some(own)
    }

    /// An earlier process may have had the same id.
    pub fn unmark_process(&self) {
        self.memory.mark_thread(sys::process_id(), 0, false);
    }

    /// Whether a program that this process starts can load the library. One of another user cannot.
    pub fn can_be_joined(&self) -> bool {
        !self.memory.has_ended.load(SeqCst) && sys::open(self.library, O_RDONLY).map(sys::close).is_some()
    }

    /// The virtual monotonic clock, for a thread that takes no turns.
    pub fn now(&self) -> u64 {
        self.memory.clock.read(sys::real_time())
    }

    pub fn wall_time(&self) -> u64 {
        self.memory.wall_time(self.now())
    }
}
