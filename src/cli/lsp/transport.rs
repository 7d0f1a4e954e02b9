//! Carries messages over the standard streams.
//!
//! `lsp_server::Connection` would end at the first message that is not JSON, and would allocate whatever
//! a header asks for. So each header is checked here before `lsp_server` reads the message.

use std::io::{self, BufRead, BufReader, Read};

use crossbeam_channel::Receiver;
use lsp_server::Message;

use crate::cli::streams;
use crate::source::error::Error;

const LONGEST_HEADER: u64 = 4096;
const LONGEST_BODY: u64 = 1 << 30;

pub(super) enum Incoming {
    Message(Message),
    /// Its length was clear, so the next message can still be read.
    Unreadable,
    /// Where the next message starts is unknown.
    Broken(Error),
}

/// Reads on a thread, so that a client that is still writing never waits for a server that is too.
pub(super) fn listen() -> Result<Receiver<Incoming>, Error> {
    let (sender, receiver) = crossbeam_channel::unbounded();
    let forward = move || {
        let mut input = BufReader::new(streams::stdin());
        let broken = loop {
            match read(&mut input) {
                Ok(Some(incoming)) => _ = sender.send(incoming),
                Ok(None) => return,
                Err(error) => break Error::cannot("read from the client", &error),
            }
        };
        _ = sender.send(Incoming::Broken(broken));
    };
    std::thread::Builder::new().spawn(forward).map_err(|error| Error::cannot("start a thread", &error))?;
    Ok(receiver)
}

pub(super) fn send(message: impl Into<Message>) -> Result<(), Error> {
    message.into().write(&mut streams::stdout()).map_err(|error| Error::cannot("write to the client", &error))
}

/// `None` at the end of the input.
fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut length = None;
    for line in input.take(LONGEST_HEADER).lines() {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok().filter(|&length| length <= LONGEST_BODY);
            }
            Some(_) => {}
            None => break,
        }
    }
    let length: u64 = length.ok_or_else(|| io::Error::other("a message has no valid Content-Length"))?;
    let header = format!("Content-Length: {length}\r\n\r\n");
    match Message::read(&mut header.as_bytes().chain(input)) {
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Ok(Some(Incoming::Unreadable)),
        result => Ok(result?.map(Incoming::Message)),
    }
}
