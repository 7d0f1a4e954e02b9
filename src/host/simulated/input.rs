//! Standard input as simulated runs see it. It can be read only once, so each piece is kept for the next run.

use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use super::tree::failure;
use crate::event_loop::{Reply, UNKNOWN_SIZE_CHUNK};
use crate::system;

static PIECES: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

/// Each piece is as large as it can be, so that a schedule does not depend on how fast a pipe is filled.
pub(super) fn piece(index: usize) -> io::Result<Reply> {
    let mut pieces = PIECES.lock().unwrap_or_else(PoisonError::into_inner);
    while pieces.len() <= index {
        let Some(input) = system::piped_input() else { return failure(libc::ENOTSUP) };
        let mut piece = Vec::new();
        input.take(UNKNOWN_SIZE_CHUNK as u64).read_to_end(&mut piece)?;
        pieces.push(piece);
    }
    let is_file = system::metadata_of(system::stdin()).is_ok_and(|found| found.is_file());
    Ok(Reply::Input { data: pieces[index].clone(), may_vary: !is_file })
}
