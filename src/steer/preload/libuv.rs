//! Recognises Node, its workers and the parts of libuv by the calls that they make, and checks as Node starts that
//! libuv behaves so. No other module knows how libuv is written.

#![allow(unsafe_code)]

use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;
use core::ffi::{CStr, c_char, c_int};
use core::mem::transmute;
use core::ops::{Range, RangeInclusive};
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU8, AtomicUsize};

use crate::protocol::memory::Memory;
use crate::protocol::message::{ASSUMPTIONS, Unknown};
use crate::sys::lock::{Mutex, Once};
use crate::sys::{self, symbols};

/// The major versions of V8 in Node 18 to 26. A later one is steered with a warning.
const KNOWN_V8: RangeInclusive<u32> = 10..=14;
/// From 1.43 on. Each must still pass the check.
const KNOWN_LIBUV: RangeInclusive<u32> = 0x01_2B_00..=0x01_FF_FF;
/// An address this close to a local variable is on the same stack.
const NEAR: usize = 1 << 16;
/// No `uv_loop_t` or `uv_work_t` is as large.
const LOOP_SIZE: usize = 4096;

/// In the order of `ASSUMPTIONS`.
#[derive(Clone, Copy)]
pub enum Assumption {
    CoarseClock,
    Epoll,
    Semaphore,
    QueueLock,
    LoopLock,
}

type OfALoop = unsafe extern "C" fn(usize) -> c_int;

pub struct Node {
    /// The two are the same where libuv is built in.
    node: Range<usize>,
    libuv: Range<usize>,
    /// All that was loaded with it, such as Abseil where that is a shared library.
    libraries: Vec<Range<usize>>,
    /// What an object of the class `node::worker::Worker` begins with.
    worker_vtable: Option<usize>,
    default_loop: extern "C" fn() -> usize,
    backend_fd: OfALoop,
    backend_timeout: OfALoop,
    cond_wait: usize,
    v8_version: u32,
    libuv_version: u32,
}

static NODE: Once<Node> = Once::new();
static HAVE_HELD: AtomicU8 = AtomicU8::new(0);
static QUEUE_MUTEX: AtomicUsize = AtomicUsize::new(0);
static QUEUE_CONDITION: AtomicUsize = AtomicUsize::new(0);
static HELPERS_CONDITION: AtomicUsize = AtomicUsize::new(0);
/// Those that guard each loop's list of finished jobs.
static LOOP_MUTEXES: Mutex<Vec<usize>> = Mutex::new(Vec::new());

impl Node {
    /// `None` in any other program, and in a Node on musl.
    pub fn find() -> Option<&'static Self> {
        let (_, node) = symbols::find("_ZN4node5StartEiPPc")?;
        symbols::find("gnu_get_libc_version")?;
        // SAFETY: the two functions have these types, and return constants.
        let (v8, libuv_version) = unsafe {
            let v8 = transmute::<usize, extern "C" fn() -> *const c_char>(
                symbols::find("_ZN2v82V810GetVersionEv")?.0,
            );
            (
                CStr::from_ptr(v8()),
                transmute::<usize, extern "C" fn() -> u32>(symbols::find("uv_version")?.0)(),
            )
        };
        let mut libraries = Vec::new();
        symbols::each_object(|addresses| libraries.push(addresses));
        let functions = ["uv_default_loop", "uv_backend_fd", "uv_backend_timeout"]
            .map(|name| Some(symbols::find(name)?.0));
        // SAFETY: they have these types.
        let (default_loop, backend_fd, backend_timeout) = unsafe {
            let of_a_loop = transmute::<usize, OfALoop>;
            (
                transmute::<usize, extern "C" fn() -> usize>(functions[0]?),
                of_a_loop(functions[1]?),
                of_a_loop(functions[2]?),
            )
        };
        Some(NODE.set(Self {
            libraries,
            default_loop,
            backend_fd,
            backend_timeout,
            cond_wait: symbols::find("uv_cond_wait")?.0,
            node: node.addresses,
            libuv: symbols::find("uv_run")?.1.addresses,
            // Its first two words come before the functions.
            worker_vtable: symbols::find("_ZTVN4node6worker6WorkerE").map(|(address, _)| address + 16),
            v8_version: v8.to_str().ok()?.split('.').next()?.parse().ok()?,
            libuv_version,
        }))
    }

    /// `None` if all is as evloop knows it. A job is tried in a child, since Node's own pool must not start early.
    /// There, `observe` turns the hooks on.
    pub fn check(&self, memory: &Memory, observe: impl FnOnce()) -> Option<Unknown> {
        let (v8, libuv) = (self.v8_version, self.libuv_version);
        let is_possible = v8 >= *KNOWN_V8.start() && KNOWN_LIBUV.contains(&libuv);
        let try_out = || {
            observe();
            run_a_job();
            HAVE_HELD.load(SeqCst).trailing_ones() as u8
        };
        let is_unchecked = is_possible && memory.checked_libuv.load(SeqCst) != libuv;
        let held = if is_unchecked { sys::in_a_child(try_out) } else { None };
        let broken_assumption = held.filter(|&count| usize::from(count) < ASSUMPTIONS.len());
        let is_steered = is_possible && broken_assumption.is_none();
        if is_steered {
            memory.checked_libuv.store(libuv, SeqCst);
        }
        (!is_steered || !KNOWN_V8.contains(&v8)).then_some(Unknown {
            v8,
            libuv,
            is_steered,
            broken_assumption,
        })
    }
}

fn run_a_job() -> Option<()> {
    type Function = unsafe extern "C" fn(usize, usize, usize, usize) -> c_int;
    extern "C" fn work() {}
    let (mut event_loop, mut request) = (vec![0_u64; LOOP_SIZE / 8], vec![0_u64; LOOP_SIZE / 8]);
    let [event_loop, request] =
        [&mut event_loop, &mut request].map(|words| words.as_mut_ptr().expose_provenance());
    // SAFETY: these are libuv's documented calls, with room to spare for a `uv_loop_t` and a `uv_work_t`. Spare
    // arguments stay in their registers.
    unsafe {
        let function = |name: &str| Some(transmute::<usize, Function>(symbols::find(name)?.0));
        (function("uv_loop_init")?(event_loop, 0, 0, 0) == 0).then_some(())?;
        function("uv_queue_work")?(event_loop, request, work as *const () as usize, 0);
        function("uv_run")?(event_loop, 0, 0, 0);
    }
    Some(())
}

pub fn note(assumption: Assumption) {
    if HAVE_HELD.load(Relaxed) >> assumption as u8 & 1 == 0 {
        HAVE_HELD.fetch_or(1 << assumption as u8, SeqCst);
    }
}

pub fn is_in_libuv(address: usize) -> bool {
    NODE.get().is_some_and(|own| own.libuv.contains(&address))
}

/// As against an addon, an allocator or another library.
pub fn is_in_node(address: usize) -> bool {
    NODE.get().is_some_and(|own| own.node.contains(&address) || own.libuv.contains(&address))
}

/// Node's own waits, such as the one at a breakpoint, go through this short function. V8's do not.
pub fn is_in_uv_cond_wait(address: usize) -> bool {
    NODE.get().is_some_and(|own| (own.cond_wait..own.cond_wait + 64).contains(&address))
}

pub fn is_in_an_addon(address: usize) -> bool {
    NODE.get().is_none_or(|own| !own.libraries.iter().any(|library| library.contains(&address)))
}

/// The argument must be that of a new thread of Node's own. Each is null or points to an object.
pub unsafe fn is_a_worker(argument: *const usize) -> bool {
    // SAFETY: the caller answers for that.
    !argument.is_null()
        && NODE.get().and_then(|own| own.worker_vtable) == Some(unsafe { argument.read_unaligned() })
}

/// What one of Node's threads has lately done.
#[derive(Default)]
pub struct Habits {
    /// Its argument, if that is on its creator's stack, and the mutex that its creator had made last.
    origin: Cell<Option<(usize, usize)>>,
    latest_mutex: Cell<usize>,
    has_just_made_a_poll: Cell<bool>,
    /// Of the first loop that it has made, which for a worker is the one that runs JavaScript.
    first_loop_mutex: Cell<Option<usize>>,
}

impl Habits {
    /// For a thread that this one starts.
    pub fn hand_down(&self, argument: usize) -> Self {
        let is_on_the_stack = argument.abs_diff((&raw const argument).addr()) < NEAR;
        Self {
            origin: is_on_the_stack.then_some((argument, self.latest_mutex.get())).into(),
            ..Self::default()
        }
    }

    /// Then it is no worker, and what it is does not matter to any name.
    pub fn has_argument_on_a_stack(&self) -> bool {
        self.origin.get().is_some()
    }

    pub fn note_new_poll(&self) {
        self.has_just_made_a_poll.set(true);
    }

    /// `uv_loop_init` makes the poll, and next the mutex for finished jobs.
    pub fn note_new_mutex(&self, mutex: usize) {
        self.latest_mutex.set(mutex);
        if self.has_just_made_a_poll.take() {
            self.first_loop_mutex.set(self.first_loop_mutex.get().or(Some(mutex)));
            let mut mutexes = LOOP_MUTEXES.lock();
            let is_new = !mutexes.contains(&mutex);
            mutexes.extend(is_new.then_some(mutex));
        }
    }

    /// libuv first polls with no timeout, to measure how long it is idle. This gives the milliseconds that it would then
    /// sleep for, as `uv_backend_timeout` does. Only for a thread of JavaScript that is in a poll.
    pub fn coming_sleep(&self, epoll: c_int, is_worker: bool) -> Option<c_int> {
        let node = NODE.get()?;
        let mut own = (node.default_loop)();
        if is_worker {
            // Each loop has its mutex at the same place.
            let offset = LOOP_MUTEXES.lock().iter().filter_map(|mutex| mutex.checked_sub(own)).min()?;
            own = self.first_loop_mutex.get()? - Some(offset).filter(|&offset| offset < LOOP_SIZE)?;
        }
        // SAFETY: that loop lives for as long as its thread runs JavaScript.
        unsafe { ((node.backend_fd)(own) == epoll).then(|| (node.backend_timeout)(own)) }
    }

    /// libuv makes the mutex of the queue, and then threads that each post their argument as a semaphore.
    pub fn joins_the_pool_by_posting(&self, semaphore: usize) -> bool {
        let Some((_, mutex)) = self.origin.get().filter(|&(argument, _)| argument == semaphore) else {
            return false;
        };
        self.origin.set(None);
        QUEUE_MUTEX.store(mutex, SeqCst);
        note(Assumption::Semaphore);
        true
    }
}

/// A thread of the pool unlocks it only with a job in hand, and any other thread locks it only to submit or cancel one.
#[inline]
pub fn is_the_queue(mutex: usize) -> bool {
    mutex == QUEUE_MUTEX.load(Relaxed)
}

/// A job that locks this has finished.
pub fn is_of_a_loop(mutex: usize) -> bool {
    LOOP_MUTEXES.lock().contains(&mutex)
}

pub fn note_queue_condition(condition: usize) {
    QUEUE_CONDITION.store(condition, SeqCst);
}

pub fn is_queue_condition(condition: usize) -> bool {
    condition == QUEUE_CONDITION.load(Relaxed)
}

/// For a wait of one of Node's other threads. The first of those is a helper's, for a task.
pub fn is_wait_for_a_task(condition: usize) -> bool {
    HELPERS_CONDITION.compare_exchange(0, condition, SeqCst, SeqCst).is_ok()
        || is_helpers_condition(condition)
}

pub fn is_helpers_condition(condition: usize) -> bool {
    condition == HELPERS_CONDITION.load(Relaxed)
}
