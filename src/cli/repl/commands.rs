//! The commands that start with a colon.

use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;

use super::dialect::Dialect;
use super::{Going, Session, queues};
use crate::cli::{explain, explore, streams};
use crate::event_loop::process::{Action, Stop};
use crate::event_loop::{Control, Step};
use crate::runtime::{Clock, Runtime};
use crate::source::diagnostic::did_you_mean;
use crate::source::error::Error;
use crate::source::script::Script;
use crate::trace::table;

const MOST_STEPS_EXPLAINED: usize = 1000;

pub(super) struct Command {
    pub name: &'static str,
    pub argument: &'static str,
    pub does: &'static str,
}

const fn command(name: &'static str, argument: &'static str, does: &'static str) -> Command {
    Command { name, argument, does }
}

pub(super) const COMMANDS: &[Command] = &[
    command("help", "[NAME]", "Show this list, or what a form or a built-in function does"),
    command("load", "FILE", "Run a file here, and keep what it defines"),
    command("reset", "", "Forget every definition and all that waits"),
    command("node", "[VERSION]", "Follow Node 10, 18, 20, 22, 24 or 26"),
    command("disasm", "[CODE]", "Show the bytecode of a function, some code or the last entry"),
    command("queues", "", "Show what waits where"),
    command("explore", "[CODE]", "List every order of some code, or of all entries as one program"),
    command("explain", "[CODE]", "Show each step of some code, or of all entries as one program"),
    command("why", "A B", "Say why one line of the entries' output comes before another"),
    command("pause", "", "Hold the loop, and go over to simulated time"),
    command("step", "", "Run one callback"),
    command("run", "", "Run all that is left, on simulated time"),
    command("resume", "", "Go back to the real clock"),
    command("quit", "", "Leave, as Ctrl-D does"),
];

impl<G: Dialect> Session<G> {
    pub(super) fn run_command(&mut self, line: &str) -> Going {
        let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        self.try_command(name, argument.trim()).unwrap_or_else(|error| {
            self.complain(&error);
            Continue(())
        })
    }

    fn try_command(&mut self, name: &str, argument: &str) -> Result<Going, Error> {
        let answer = match name {
            "help" if argument.is_empty() => help(),
            "help" => super::help::about(argument, streams::width())?,
            "load" => return self.load(argument),
            "reset" => {
                _ = self.runner.guest.process().output.flush();
                self.runner = Self::new_runner(&self.runtime, &self.reader)?;
                self.transcript = Default::default();
                "Everything is forgotten.".to_owned()
            }
            "node" => self.follow(argument)?,
            "disasm" => self.runner.guest.disassemble(argument)?,
            "queues" => queues::list(&mut self.runner.guest),
            "explore" => self.explore(argument)?,
            "explain" => self.explain(argument)?,
            "why" => self.why(argument)?,
            "pause" => {
                self.pause()?;
                "Paused, on simulated time. :step runs one callback and :run the rest.".to_owned()
            }
            "step" => return self.pause().map(|()| self.step()),
            "run" => return self.pause().map(|()| self.run_the_rest()),
            "resume" => {
                if self.is_paused() {
                    self.change_clock(Runtime { clock: Clock::Real, ..self.runtime.clone() })?;
                }
                "Running on the real clock.".to_owned()
            }
            "quit" => return Ok(self.runner.conclude(Err(Stop::Exit))),
            _ => {
                let meant = did_you_mean(name, COMMANDS.iter().map(|command| command.name));
                let hint = meant
                    .map_or("Type :help for the list.".to_owned(), |meant| format!("Did you mean :{meant}?"));
                return Err(Error::plain(format!("there is no command :{name}. {hint}")));
            }
        };
        self.say(&answer);
        Ok(Continue(()))
    }

    fn load(&mut self, path: &str) -> Result<Going, Error> {
        if path.is_empty() {
            return Err(Error::plain(":load needs the name of a file"));
        }
        let script =
            Script::open(Path::new(path.trim_matches(['"', '\''])), self.runtime.limits.source_size)?;
        self.runner.guest.add_entry(&script.name, &script.text)?;
        self.transcript.add(&script.name, &script.text);
        let flow = self.runner.guest.run_main();
        Ok(if let Break(code) = self.wait_for_entry() { Break(code) } else { self.after_entry(flow) })
    }

    /// With no code, all the entries so far.
    fn script_of(&self, code: &str) -> Script {
        let script = if code.is_empty() { self.transcript.script() } else { Script::new("<entries>", code) };
        Script { language: G::LANGUAGE, ..script }
    }

    fn explain(&mut self, code: &str) -> Result<String, Error> {
        let runtime = explain::on_simulated_time(self.runtime.clone());
        let trace = explain::record(&self.script_of(code), &runtime, MOST_STEPS_EXPLAINED)?;
        Ok(table::draw(&trace, streams::width()))
    }

    fn why(&mut self, argument: &str) -> Result<String, Error> {
        // A shell would take `#3` for a comment.
        let words = shlex::split(&argument.replace('#', "\0")).unwrap_or_default();
        let [first, second] = &words.iter().map(|word| word.replace('\0', "#")).collect::<Vec<_>>()[..]
        else {
            return Err(Error::plain(":why needs two lines of the output, as in :why \"first one\" #3"));
        };
        let (script, interrupt) = (self.script_of(""), self.reader.interrupt());
        let answer = explain::why(
            &script,
            self.runtime.clone(),
            [first, second],
            &Default::default(),
            interrupt.clone(),
        );
        interrupt.withdraw();
        answer
    }

    fn explore(&mut self, code: &str) -> Result<String, Error> {
        let script = self.script_of(code);
        let setup = explore::Effort::default().setup(&self.runtime, self.reader.interrupt());
        let report = explore::search(&script, &self.runtime, &setup);
        setup.interrupt.withdraw();
        Ok(explore::describe(&report?, false))
    }

    fn follow(&mut self, version: &str) -> Result<String, Error> {
        if !version.is_empty() {
            self.runtime.profile = version.parse().map_err(Error::plain)?;
            let mut process = self.runner.guest.process();
            process.profile = self.runtime.profile;
            process.control(Control::Follow(self.runtime.profile));
        }
        Ok(format!("Following Node {}.", self.runtime.profile))
    }

    fn pause(&mut self) -> Result<(), Error> {
        if !self.is_paused() {
            self.change_clock(self.runtime.clone().simulated())?;
            self.runner.guest.process().control(Control::Rewind);
        }
        Ok(())
    }

    fn change_clock(&mut self, runtime: Runtime) -> Result<(), Error> {
        if !runtime.adopt(&mut self.runner.guest.process())? {
            return Err(Error::plain(
                "the clock cannot change while I/O is in progress: let it finish, or :reset",
            ));
        }
        self.runtime = runtime;
        let attended = !self.is_paused();
        self.runner.guest.process().control(Control::Attend(attended));
        Ok(())
    }

    /// The next callback, unless the loop has run out. What is typed then starts it anew.
    fn next_callback(&mut self) -> Option<Action> {
        loop {
            match self.runner.upcoming().0 {
                Action::Step(Step::Sleep) => {}
                Action::Step(Step::BeforeExit | Step::Deadlock) => {
                    self.runner.guest.process().control(Control::Rewind);
                    return None;
                }
                action => return Some(action),
            }
        }
    }

    fn step(&mut self) -> Going {
        let Some(action) = self.next_callback() else {
            self.say("Nothing is left to run.");
            return Continue(());
        };
        let words = queues::describe(&mut self.runner.guest, &action);
        self.say(&words);
        self.runner.take(action)
    }

    fn run_the_rest(&mut self) -> Going {
        let stops = self.runner.guest.process().abandoned;
        while self.runner.guest.process().abandoned == stops
            && let Some(action) = self.next_callback()
        {
            self.take_at_speed(action)?;
        }
        Continue(())
    }
}

fn help() -> String {
    let row = |command: &Command| {
        format!("{:<18}{}\n", format!(":{} {}", command.name, command.argument), command.does)
    };
    let rows: String = COMMANDS.iter().map(row).collect();
    format!(
        "{rows}\nAnything else is run, and the loop goes on while you type. Ctrl-C stops what is running."
    )
}
