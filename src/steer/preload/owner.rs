//! A loop, as the other threads of its process see it: they hold its jobs, and end its waits.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use crate::protocol::message::Message;
use crate::sys::lock::Mutex;
use crate::sys::{self, Fd, sockets};

pub const NOT_SIGNALLED: u32 = 0;
const SIGNALLED: u32 = 1;
pub const MESSAGED: u32 = 2;

pub struct Owner {
    pub thread: u32,
    /// To evloop.
    pub socket: Fd,
    /// The number of the wait that it is in, or 0.
    pub wait: AtomicU32,
    /// On the real clock, without the time that it has waited for its turn since.
    pub last_poll: AtomicU64,
    /// Whether the condition or futex that it waits on has been signalled, and whether that is a message.
    pub signal: AtomicU32,
}

impl PartialEq for Owner {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self, other)
    }
}

/// The loops that wait on a condition or a futex, each with its address.
static WAITING: Mutex<Vec<(usize, Arc<Owner>)>> = Mutex::new(Vec::new());
static HOW_MANY_WAIT: AtomicUsize = AtomicUsize::new(0);

impl Owner {
    pub fn new(socket: Fd) -> Arc<Self> {
        let (wait, signal) = Default::default();
        Arc::new(Self { thread: sys::thread_id(), socket, wait, last_poll: sys::real_time().into(), signal })
    }

    pub fn wake(&self) {
        if let number @ 1.. = self.wait.load(SeqCst) {
            sockets::send(self.socket, &Message::Wake { number }.encode(), None);
        }
    }

    /// With `None`, it waits no longer.
    pub fn wait_on(self: &Arc<Self>, address: Option<usize>) {
        let mut waiting = WAITING.lock();
        waiting.retain(|(_, owner)| owner != self);
        waiting.extend(address.map(|address| (address, Arc::clone(self))));
        self.signal.store(NOT_SIGNALLED, SeqCst);
        HOW_MANY_WAIT.store(waiting.len(), SeqCst);
    }
}

/// Wakes all the loops that wait there, since a wait may end without cause. Gives how many they are.
pub fn signal(address: usize, is_a_message: impl Fn() -> bool) -> usize {
    if HOW_MANY_WAIT.load(SeqCst) == 0 {
        return 0;
    }
    let wake = |(_, owner): &(usize, Arc<Owner>)| {
        owner.signal.fetch_max(if is_a_message() { MESSAGED } else { SIGNALLED }, SeqCst);
        sys::wake_all(&owner.signal);
        owner.wake();
    };
    WAITING.lock().iter().filter(|(own, _)| *own == address).map(wake).count()
}
