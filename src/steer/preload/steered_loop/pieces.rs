//! Lets a read bring less than was sent, and a write be taken only in part. Every byte still arrives, in its order.
//!
//! A pipe is cut only where it is written. Its reader could not tell where a small write ends, which must stay whole.

use alloc::collections::BTreeMap;

use super::SteeredLoop;
use crate::protocol::plan::{Choice, Kind};
use crate::protocol::timing::{MOST_STEPS, OF_A_PIPE, PIECE, SEND_BUFFER};
use crate::sys::numbers::{EPOLLERR, EPOLLHUP, EPOLLIN, S_IFIFO, S_IFSOCK};
use crate::sys::{self, EpollEvent, Fd, sockets};

/// A pipe takes a write of up to this many bytes whole or not at all.
const PIPE_BUF: usize = 4096;
/// libuv tries again at once and after each poll, so this lets the reader go first. It is a count and no time, since
/// some programs try again and again in one turn.
const REFUSALS: u8 = 2;

#[derive(Default)]
pub(super) struct Pieces {
    /// The plan's answer to each choice, and how often that has been met.
    sizes: BTreeMap<Choice, (Option<u32>, u32)>,
    /// Since the last poll: what the next read of each stream may bring, and what has been written to each.
    to_read: BTreeMap<Fd, usize>,
    written: BTreeMap<Fd, usize>,
    /// How many more writes each full buffer refuses.
    refusals: BTreeMap<Fd, u8>,
}

fn is_tcp(fd: Fd) -> bool {
    sockets::own_address(fd).is_some() && sockets::is_a_stream(fd)
}

/// Node joins the writes that wait for room, each as a part of its own.
fn without_splitting_a_small_part(room: usize, parts: impl Iterator<Item = usize>) -> usize {
    let mut whole = 0;
    for part in parts {
        if part > room - whole {
            return if part <= PIPE_BUF { whole } else { room };
        }
        whole += part;
    }
    whole
}

impl SteeredLoop {
    /// Each piece takes a turn, so a long stream has only its first ones cut.
    fn size_of_pieces(&mut self, kind: Kind, fd: Fd, step: u32) -> Option<usize> {
        let (choice, chooser) = (Choice { origin: self.origins.stream(fd)?, kind, step }, self.chooser());
        let (size, count) = self.pieces.sizes.entry(choice).or_insert_with(|| (chooser.ask(choice), 0));
        *count = count.saturating_add(1);
        size.filter(|_| *count <= MOST_STEPS).map(|size| size.max(PIECE) as usize)
    }

    /// For the events that a poll is about to give to libuv.
    pub(super) fn cut_reads(&mut self, events: &mut [EpollEvent]) {
        self.pieces.to_read.clear();
        self.pieces.written.clear();
        for event in
            events.iter_mut().filter(|event| self.process.plan.is_by_test && event.events & EPOLLIN != 0)
        {
            let fd = event.data as Fd;
            if sockets::unread_bytes(fd) > PIECE as usize
                && is_tcp(fd)
                && let Some(size) = self.size_of_pieces(Kind::ShortRead, fd, 0)
            {
                self.pieces.to_read.insert(fd, size);
                // After a hang-up, libuv takes a short read for the last.
                event.events &= !(EPOLLHUP | EPOLLERR);
            }
        }
    }

    pub fn piece_to_read(&mut self, fd: Fd) -> Option<usize> {
        self.pieces.to_read.remove(&fd)
    }

    /// How many bytes are taken now of a write that has parts of these lengths. `None` if there is no room for any.
    pub fn room_for(&mut self, fd: Fd, parts: impl Iterator<Item = usize> + Clone) -> Option<usize> {
        if let Some(left @ 1..) = self.pieces.refusals.get_mut(&fd).filter(|_| sockets::never_blocks(fd)) {
            *left -= 1;
            return None;
        }
        let (before, length) =
            (self.pieces.written.remove(&fd).unwrap_or(0), parts.clone().fold(0, usize::saturating_add));
        let Some(size) = self.buffer_that_overflows(fd, before.saturating_add(length)) else {
            self.pieces.written.insert(fd, before.saturating_add(length));
            return Some(length);
        };
        let room = size.saturating_sub(before);
        let taken = if is_tcp(fd) { room } else { without_splitting_a_small_part(room, parts) };
        self.pieces.refusals.insert(fd, REFUSALS - u8::from(taken == 0));
        (taken > 0).then_some(taken)
    }

    /// Its size, if the plan gives the stream one that has no room for this many bytes.
    fn buffer_that_overflows(&mut self, fd: Fd, bytes: usize) -> Option<usize> {
        if bytes <= PIECE as usize || !sockets::never_blocks(fd) {
            return None;
        }
        let (smallest, step) = match sys::stat(fd)?.kind {
            S_IFSOCK if is_tcp(fd) => (SEND_BUFFER, 0),
            S_IFSOCK if sockets::is_a_stream(fd) => (PIECE, OF_A_PIPE),
            S_IFIFO => (PIECE, OF_A_PIPE),
            _ => return None,
        };
        let size = (bytes > smallest as usize).then(|| self.size_of_pieces(Kind::ShortWrite, fd, step))??;
        Some(size).filter(|&size| bytes > size)
    }

    pub fn forget_pieces(&mut self, fd: Fd) {
        let Pieces { to_read, written, refusals, .. } = &mut self.pieces;
        _ = (to_read.remove(&fd), written.remove(&fd), refusals.remove(&fd));
    }
}
