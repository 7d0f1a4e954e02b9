//! The path that a pool job works on, so that a hunt can tell which jobs share one. Jobs take effect one at a time.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::sys::Fd;
use crate::sys::lock::Mutex;

static OPEN: Mutex<BTreeMap<Fd, Vec<u8>>> = Mutex::new(BTreeMap::new());
static LATEST: Mutex<Vec<u8>> = Mutex::new(Vec::new());

pub fn note_path(path: &[u8]) {
    *LATEST.lock() = path.to_vec();
}

pub fn note_opened(fd: Fd, path: &[u8]) {
    OPEN.lock().insert(fd, path.to_vec());
}

pub fn note_descriptor(fd: Fd) {
    OPEN.lock().get(&fd).inspect(|path| note_path(path));
}

pub fn take() -> Vec<u8> {
    core::mem::take(&mut LATEST.lock())
}
