//! `evloop lsp`: a language server for `.el`, on standard input and output.
//!
//! `transport` carries messages, and `server` gives each to the file of its feature. Those read the
//! `workspace`, in which every `document` has an `outline` of its names, even while it does not parse.

mod completion;
mod definition;
mod diagnostics;
mod document;
mod formatting;
mod hover;
mod outline;
mod rename;
mod server;
mod transport;
mod workspace;

use clap::Args;
use lsp_server::Message;

use super::streams;
use crate::source::error::Error;
use server::Server;
use transport::Incoming;

#[derive(Args)]
pub(super) struct Options {
    /// Talk on standard input and output, as the server always does
    #[arg(long)]
    stdio: bool,
}

pub(super) fn run(_: &Options) -> Result<i32, Error> {
    let inbox = transport::listen()?;
    let mut server = Server::default();
    for incoming in &inbox {
        match incoming {
            Incoming::Message(Message::Notification(notification)) if notification.method == "exit" => break,
            Incoming::Message(Message::Notification(notification)) => server.notice(notification),
            Incoming::Message(Message::Request(request)) => {
                // A client that has its answer then has the errors of every change before the request.
                server.fresh_diagnostics().into_iter().try_for_each(transport::send)?;
                transport::send(server.answer(request))?;
            }
            Incoming::Message(Message::Response(_)) => {}
            Incoming::Unreadable => streams::remark("warning", "ignored a message that is not JSON-RPC"),
            Incoming::Broken(error) => return Err(error),
        }
        // Of a burst of keystrokes, only the last is worth checking.
        if inbox.is_empty() {
            server.fresh_diagnostics().into_iter().try_for_each(transport::send)?;
        }
    }
    Ok(if server.is_shut_down() { 0 } else { 1 })
}
