//! The interactive prompt.
//!
//! The loop runs on the main thread. Another thread reads the terminal or the pipe, and what it has
//! read reaches the loop as an event of the poll phase, as input does in Node.

mod commands;
mod dialect;
mod editing;
mod entries;
mod help;
#[cfg(feature = "javascript")]
mod javascript;
mod queues;
mod reader;
mod screen;
mod transcript;

use std::ops::ControlFlow::{self, Break, Continue};

use super::streams;
use crate::el::vm::Vm;
use crate::event_loop::process::{Action, Flow, Runner, Stop};
use crate::event_loop::{Control, Step};
use crate::limits::Interrupt;
use crate::runtime::{Clock, Runtime};
use crate::source::error::Error;
use crate::source::script::Language;
use dialect::Dialect;
use entries::Entries;
use reader::Reader;
use transcript::Transcript;

/// Breaks with the exit code.
type Going = ControlFlow<i32>;

pub(super) fn repl(runtime: Runtime, language: Language) -> Result<i32, Error> {
    match language {
        Language::El => Session::<Vm>::start(runtime).map(|mut session| session.converse()),
        #[cfg(feature = "javascript")]
        _ => crate::event_loop::process::Launch::with_stack(&runtime.bundle(None)?, || {
            Session::<crate::js::Js>::start(runtime).map(|mut session| session.converse())
        }),
        #[cfg(not(feature = "javascript"))]
        _ => Err(Error::without_javascript()),
    }
}

struct Session<G> {
    runtime: Runtime,
    runner: Runner<G>,
    reader: Reader,
    entries: usize,
    transcript: Transcript,
}

impl<G: Dialect> Session<G> {
    fn start(runtime: Runtime) -> Result<Self, Error> {
        let reader = Reader::start(G::SYNTAX, Interrupt::default())?;
        let mut session = Self {
            runner: Self::new_runner(&runtime, &reader)?,
            runtime,
            reader,
            entries: 0,
            transcript: Transcript::default(),
        };
        if session.reader.is_terminal() {
            let (version, profile) = (env!("CARGO_PKG_VERSION"), session.runtime.profile);
            session
                .say(&format!("evloop {version}, following Node {profile}. Type :help, or Ctrl-D to leave."));
        }
        Ok(session)
    }

    fn new_runner(runtime: &Runtime, reader: &Reader) -> Result<Runner<G>, Error> {
        let mut process = runtime.process(reader.output(), reader.interrupt())?;
        process.forgiving = true;
        process.control(Control::Rewind);
        process.control(Control::Attend(matches!(runtime.clock, Clock::Real)));
        Ok(Runner::new(G::start(runtime, process)?))
    }

    fn is_paused(&self) -> bool {
        !matches!(self.runtime.clock, Clock::Real)
    }

    fn converse(&mut self) -> i32 {
        loop {
            if let Break(code) = self.answer_one_message() {
                self.reader.close();
                return code;
            }
        }
    }

    fn answer_one_message(&mut self) -> Going {
        let flushed = self.runner.guest.process().output.flush();
        self.runner.conclude(flushed)?;
        self.reader.prompt(self.is_paused(), || self.runner.guest.names());
        if !self.is_paused() {
            self.run_until_input()?;
        }
        let Some(text) = self.reader.receive() else { return self.leave() };
        self.runner.guest.process().start_afresh();
        if self.reader.is_terminal() && !text.trim_start().starts_with(':') {
            return self.enter(&text, None);
        }
        let (mut entries, redeclared) = (Entries::new(&text, G::SYNTAX), G::redeclared(&text));
        while let Some(entry) = entries.next() {
            entries.looks_ahead = redeclared
                .iter()
                .any(|&(at, name)| at >= entries.end && self.runner.guest.would_use(entry, name));
            match entry.trim().strip_prefix(':') {
                Some(command) => self.run_command(command)?,
                None => self.enter(entry, Some(&mut entries))?,
            }
        }
        Continue(())
    }

    fn run_until_input(&mut self) -> Going {
        loop {
            match self.runner.upcoming().0 {
                Action::Step(Step::Input) => return Continue(()),
                Action::Step(Step::Sleep) if self.reader.is_terminal() => {
                    // Ctrl-C has found nothing running.
                    self.runner.guest.process().start_afresh();
                    _ = self.runner.guest.process().output.flush();
                }
                action => self.take_at_speed(action)?,
            }
        }
    }

    fn take_at_speed(&mut self, action: Action) -> Going {
        self.runner.take(action)?;
        self.runner.finish_drain()?;
        self.reader.pass_on_signal();
        Continue(())
    }

    /// An entry that does not compile alone may need functions from the `rest` of a piped program.
    fn enter(&mut self, text: &str, mut rest: Option<&mut Entries>) -> Going {
        if text.trim().is_empty() {
            return Continue(());
        }
        self.entries += 1;
        let (name, guest, transcript) =
            (format!("<entry {}>", self.entries), &mut self.runner.guest, &mut self.transcript);
        let mut add = |text: &str| guest.add_entry(&name, text).map(|()| transcript.add(&name, text));
        if rest.as_mut().is_some_and(|rest| rest.looks_ahead && rest.widen(|all| add(all).is_ok())) {
            return self.run_entry();
        }
        match add(text) {
            Err(error) if !rest.is_some_and(|rest| rest.widen(|all| add(all).is_ok())) => {
                self.complain(&error);
                Continue(())
            }
            _ => self.run_entry(),
        }
    }

    fn run_entry(&mut self) -> Going {
        let flow = self.runner.guest.run_main();
        self.wait_for_entry()?;
        if let Some(echo) = flow.ok().and_then(|()| self.runner.guest.echo()) {
            self.say(&echo);
        }
        self.after_entry(flow)
    }

    /// An entry that awaits holds up the next, until it ends, is interrupted, or has nothing to wait for.
    fn wait_for_entry(&mut self) -> Going {
        if self.is_paused() || !self.runner.guest.process().main_is_unsettled {
            return Continue(());
        }
        let stops = self.runner.guest.process().abandoned;
        self.runner.guest.process().control(Control::Attend(false));
        self.runner.drain_now()?;
        while self.runner.guest.process().main_is_unsettled && self.runner.guest.process().abandoned == stops
        {
            match self.runner.upcoming().0 {
                Action::Step(Step::BeforeExit | Step::Deadlock) => {
                    self.runner.guest.process().control(Control::Rewind);
                    self.complain(&Error::plain("nothing is left to run that could settle this `await`"));
                    break;
                }
                action => self.take_at_speed(action)?,
            }
        }
        let mut process = self.runner.guest.process();
        process.main_is_unsettled = false;
        process.control(Control::Attend(true));
        Continue(())
    }

    fn after_entry(&mut self, flow: Flow) -> Going {
        if flow.is_err() {
            self.transcript.forget_latest();
        }
        self.runner.conclude(flow)?;
        if self.is_paused() { Continue(()) } else { self.runner.drain_now() }
    }

    /// Ctrl-D leaves at once. The end of a pipe lets the loop finish.
    fn leave(&mut self) -> Going {
        if self.reader.is_terminal() {
            return self.runner.conclude(Err(Stop::Exit));
        }
        let mut process = self.runner.guest.process();
        process.control(Control::Attend(false));
        process.forgiving = false;
        drop(process);
        Break(self.runner.run())
    }

    fn say(&mut self, text: &str) {
        // A failure is remembered, and ends the session at the next prompt.
        _ = self.runner.guest.process().output.print(format!("{}\n", text.trim_end()).as_bytes());
    }

    fn complain(&mut self, error: &Error) {
        self.runner.guest.process().output.print_error(error.render(streams::errors_have_colour()));
    }
}
