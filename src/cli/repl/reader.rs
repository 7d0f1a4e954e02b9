//! The thread that reads the terminal or the pipe.

use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::sync::mpsc::{Receiver, Sender, channel};

use encoding_rs_io::DecodeReaderBytesBuilder;
use rustyline::error::ReadlineError;

use super::dialect::Syntax;
use super::editing::LineEditor;
use super::entries::{Entries, is_command};
use super::screen::Screen;
use crate::cli::{signals, streams};
use crate::event_loop::process::Output;
use crate::limits::Interrupt;
use crate::limits::Limits;
use crate::source::error::Error;

/// As much as a pipe holds, so that a program piped whole is seen whole.
const PIPE_BYTES: usize = 1 << 20;

/// Asks the thread for one more message.
struct Prompt {
    paused: bool,
    names: Vec<String>,
}

pub(super) struct Reader {
    prompts: Sender<Prompt>,
    /// `None` is the end of the input.
    messages: Receiver<Option<String>>,
    interrupt: Interrupt,
    source: Source,
}

enum Source {
    Terminal(Screen),
    Pipe(signals::Watch),
}

type ReadMessage = Box<dyn FnMut(Prompt) -> Option<String> + Send>;

impl Reader {
    pub fn start(syntax: Syntax, interrupt: Interrupt) -> Result<Self, Error> {
        let (source, mut read) = if io::stdin().is_terminal() {
            signals::interrupt_on_ctrl_c(interrupt.clone())?;
            from_terminal(syntax, interrupt.clone())?
        } else {
            (Source::Pipe(signals::Watch::start(interrupt.clone())?), from_pipe(syntax))
        };
        let ((prompts, asked), (answer, messages), bell) =
            (channel::<Prompt>(), channel(), interrupt.clone());
        let serve = move || {
            for prompt in asked {
                let polls = !prompt.paused;
                _ = answer.send(read(prompt));
                if polls {
                    bell.announce_input();
                }
            }
        };
        let started = std::thread::Builder::new().name("evloop-reader".to_owned()).spawn(serve);
        started.map_err(|error| Error::plain(format!("cannot read input: {error}")))?;
        Ok(Self { prompts, messages, interrupt, source })
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self.source, Source::Terminal(_))
    }

    pub fn interrupt(&self) -> Interrupt {
        self.interrupt.clone()
    }

    pub fn output(&self) -> Output {
        match &self.source {
            Source::Terminal(screen) => screen.output(),
            Source::Pipe(_) => streams::output(),
        }
    }

    pub fn prompt(&self, paused: bool, names: impl FnOnce() -> Vec<String>) {
        _ = self
            .prompts
            .send(Prompt { paused, names: if self.is_terminal() { names() } else { Vec::new() } });
    }

    pub fn receive(&self) -> Option<String> {
        let message = self.messages.recv().ok().flatten();
        self.pass_on_signal();
        message
    }

    pub fn pass_on_signal(&self) {
        if let Source::Pipe(watch) = &self.source {
            watch.pass_on();
        }
    }

    /// A program may exit while a line is being edited.
    pub fn close(&self) {
        if let Source::Terminal(screen) = &self.source {
            screen.restore();
        }
        self.pass_on_signal();
    }
}

fn from_terminal(syntax: Syntax, interrupt: Interrupt) -> Result<(Source, ReadMessage), Error> {
    let mut editor =
        LineEditor::new(syntax).map_err(|error| Error::plain(format!("cannot use the terminal: {error}")))?;
    let screen = Screen::new(editor.printer());
    let source = Source::Terminal(screen.clone());
    let read = move |Prompt { paused, names }| {
        editor.offer(names);
        loop {
            match screen.while_editing(|| editor.read(if paused { "paused> " } else { "> " })) {
                Err(ReadlineError::Interrupted) => interrupt.request(),
                line => return line.ok(),
            }
        }
    };
    Ok((source, Box::new(read)))
}

/// Gives all the whole entries that have arrived, so that no timer comes between them.
fn from_pipe(syntax: Syntax) -> ReadMessage {
    let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(streams::stdin());
    let mut pipe = BufReader::with_capacity(PIPE_BYTES, decoded.take(Limits::default().source_size as u64));
    Box::new(move |_| {
        let mut bytes = Vec::new();
        while pipe.read_until(b'\n', &mut bytes).is_ok_and(|count| count > 0) {
            let ends_open = || {
                let text = String::from_utf8_lossy(&bytes);
                Entries::new(&text, syntax)
                    .last()
                    .is_some_and(|last| !is_command(last) && (syntax.is_incomplete)(last))
            };
            if pipe.buffer().is_empty() && !ends_open() {
                break;
            }
        }
        (!bytes.is_empty()).then(|| String::from_utf8_lossy(&bytes).into_owned())
    })
}
