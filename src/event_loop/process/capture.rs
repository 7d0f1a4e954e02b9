//! Output that is kept in memory, up to a limit.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

/// Its clones share one buffer.
#[derive(Clone)]
pub(crate) struct Capture {
    bytes: Rc<RefCell<Vec<u8>>>,
    limit: usize,
}

impl Capture {
    pub fn new(limit: usize) -> Self {
        Self { bytes: Rc::default(), limit }
    }

    pub fn take(&self) -> String {
        String::from_utf8_lossy(&self.bytes.take()).into_owned()
    }
}

impl Write for Capture {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let mut bytes = self.bytes.borrow_mut();
        if bytes.len() + more.len() > self.limit {
            return Err(io::Error::other("it has outgrown the memory limit"));
        }
        bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
