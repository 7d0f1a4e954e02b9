//! Maps the shared memory of a run into evloop.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;

use rustix::mm::{MapFlags, ProtFlags, mmap};

use crate::steer::protocol::memory::{FILE_LENGTH, JOURNAL_AT, Journal, MEMORY_AT, Memory};

/// Gives the file its full length.
pub(in crate::steer) fn map(file: &File) -> io::Result<(&'static Memory, &'static Journal)> {
    file.set_len(FILE_LENGTH as u64)?;
    // SAFETY: the file is that long and the mapping is never removed. Both types are all atomics, for which zeros are
    // valid, and lie at multiples of a page.
    unsafe {
        let access = ProtFlags::READ | ProtFlags::WRITE;
        let start = mmap(std::ptr::null_mut(), FILE_LENGTH, access, MapFlags::SHARED, file, 0)?;
        Ok((&*start.byte_add(MEMORY_AT).cast(), &*start.byte_add(JOURNAL_AT).cast()))
    }
}
