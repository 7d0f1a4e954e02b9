//! Puts a guest, the loop and a host together.

mod foreign;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use crate::el::bytecode::Program;
use crate::el::compile::{Unit, compile};
use crate::el::data::{Native, Value};
use crate::el::modules::{Imports, analyse, from_disk};
use crate::el::resolve::Resolution;
use crate::el::syntax::ast::Block;
use crate::el::vm::Code;
use crate::el::vm::{Bytecode, Vm};
use crate::event_loop::process::{Capture, Launch, Output, Process, Runner};
use crate::event_loop::{Host, Loop, Profile, Scheduler};
use crate::explore::{Plan, Token, replaying};
#[cfg(unix)]
use crate::host::RealHost;
use crate::host::{Files, SimulatedHost};
use crate::limits::Interrupt;
use crate::limits::Limits;
use crate::source::Sources;
use crate::source::error::Error;
use crate::source::script::{Language, Script};
pub(crate) use foreign::{refuse_fence, suspect_el, suspect_javascript};

/// libuv's default and greatest numbers of worker threads.
pub(crate) const DEFAULT_THREADS: usize = 4;
pub(crate) const MAX_THREADS: usize = 1024;

/// How to run programs. Each run starts afresh.
#[derive(Clone)]
pub struct Runtime {
    pub(crate) profile: Profile,
    pub(crate) clock: Clock,
    pub(crate) threads: usize,
    pub(crate) limits: Limits,
    /// Collects garbage after every allocation.
    pub(crate) stress: bool,
    /// Compiles `.el` with no shortcut or fused instruction.
    pub(crate) plain: bool,
    /// For `args()` and `process.argv`.
    pub(crate) arguments: Vec<String>,
    pub(crate) natives: Vec<(String, Native)>,
}

#[derive(Debug, Clone)]
pub(crate) enum Clock {
    Real,
    Simulated { seed: Option<u64> },
    Replayed(Plan),
}

pub(crate) enum Prepared {
    El(Bytecode),
    #[cfg(feature = "javascript")]
    JavaScript(crate::js::Bundle),
}

/// Evaluates the body once for each language, with the program as a `Launch` and on its stack.
macro_rules! with_program {
    ($prepared:expr, |$program:ident| $body:expr) => {
        match $prepared {
            $crate::runtime::Prepared::El($program) => $program.with_stack(|| $body),
            #[cfg(feature = "javascript")]
            $crate::runtime::Prepared::JavaScript($program) => $program.with_stack(|| $body),
        }
    };
}
pub(crate) use with_program;

/// What a finished run left behind.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Everything that the program logged.
    pub stdout: String,
    /// Warnings, and the report of an uncaught error.
    pub stderr: String,
    /// As Node's would be: 1 after an uncaught error.
    pub exit_code: i32,
    /// The value of the program's last statement if that is an expression, as it stands at the end
    /// of the run. `None` if it holds something that is not data, such as a function or a promise.
    pub value: Option<Value>,
}

impl Default for Runtime {
    fn default() -> Self {
        Self::new()
    }
}

impl Runtime {
    /// Follows Node 26, on the real clock, with real files.
    pub fn new() -> Self {
        Self {
            profile: Profile::default(),
            clock: Clock::Real,
            threads: DEFAULT_THREADS,
            limits: Limits::default(),
            stress: false,
            plain: false,
            arguments: Vec::new(),
            natives: Vec::new(),
        }
    }

    /// Follows another version of Node.
    #[must_use]
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// Runs on simulated time: no waiting, no side effects, and the order that Node commonly gives.
    #[must_use]
    pub fn simulated(self) -> Self {
        Self { clock: Clock::Simulated { seed: None }, ..self }
    }

    /// Runs on simulated time, with a random legal schedule that `seed` decides.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { clock: Clock::Simulated { seed: Some(seed) }, ..self }
    }

    /// Sets the size of the thread pool, from 1 to 1024. It is 4 otherwise.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, MAX_THREADS), ..self }
    }

    /// Sets how much a program may use.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Lets programs call a Rust function. An `Err` is thrown as an error with that message.
    #[must_use]
    pub fn function(
        mut self,
        name: &str,
        function: impl FnMut(&[Value]) -> Result<Value, String> + 'static,
    ) -> Self {
        self.natives.push((name.to_owned(), Rc::new(RefCell::new(function))));
        self
    }

    /// Runs a program until its loop ends, and captures its output. Reports call it `name`.
    ///
    /// A name that ends in `.js`, `.cjs` or `.mjs`, in any case, makes it JavaScript, which gets no Rust
    /// functions and gives no [`Outcome::value`].
    ///
    /// # Errors
    ///
    /// If the program does not compile or the loop cannot start. An uncaught error is an [`Outcome`].
    pub fn run(&self, name: &str, text: &str) -> Result<Outcome, Error> {
        let (stdout, stderr) = (Capture::new(self.limits.memory), Capture::new(self.limits.memory));
        let output = Output::new(Box::new(stdout.clone()), Box::new(stderr.clone()), false);
        let (script, process) = (Script::new(name, text), self.process(output, Interrupt::default())?);
        let (exit_code, value) = if script.language == Language::El {
            let mut runner = Runner::new(self.vm(self.compile(&script)?, process));
            (runner.run(), runner.guest.result())
        } else {
            (
                with_program!(self.prepare(&script)?, |program| program
                    .launch(process)
                    .map(|guest| Runner::new(guest).run()))?,
                None,
            )
        };
        Ok(Outcome { stdout: stdout.take(), stderr: stderr.take(), exit_code, value })
    }

    /// Follows a schedule, on the profile and the pool that it was found for.
    pub(crate) fn replaying(self, token: Token) -> Self {
        let clock = token.plan.map_or(Clock::Simulated { seed: None }, Clock::Replayed);
        Self { clock, profile: token.profile, threads: token.pool_threads, ..self }
    }

    pub(crate) fn prepare(&self, script: &Script) -> Result<Prepared, Error> {
        match script.language {
            Language::El => {
                let program = Code::new(self.compile(script)?);
                Ok(Prepared::El(Bytecode { program, stress: self.stress }))
            }
            #[cfg(feature = "javascript")]
            _ => self.bundle(Some(script)).map(Prepared::JavaScript),
            #[cfg(not(feature = "javascript"))]
            _ => Err(Error::without_javascript()),
        }
    }

    /// With no script, it is for a prompt.
    #[cfg(feature = "javascript")]
    pub(crate) fn bundle(&self, script: Option<&Script>) -> Result<crate::js::Bundle, Error> {
        let (simulated, arguments) = (!matches!(self.clock, Clock::Real), self.arguments.clone());
        script.map_or(Ok(()), |script| refuse_fence(&script.name, &script.text))?;
        let setting = crate::js::Setting { profile: self.profile, limits: self.limits, simulated, arguments };
        crate::js::Bundle::new(script, setting).map_err(|error| error.amend(suspect_el))
    }

    pub(crate) fn empty_program(&self) -> Program {
        let mut program = if self.plain { Program::plain() } else { Program::default() };
        program.arguments.clone_from(&self.arguments);
        program
    }

    pub(crate) fn compile(&self, script: &Script) -> Result<Program, Error> {
        if script.text.len() > self.limits.source_size {
            return Err(Error::too_large(&script.name, self.limits.source_size));
        }
        let mut program = self.empty_program();
        self.natives.iter().for_each(|(name, _)| _ = program.global_number(name));
        match compile(&mut program, script, self.limits.source_size, Unit::Whole) {
            Ok(()) => Ok(program),
            Err(diagnostics) => Err(Error::in_source(diagnostics, program.sources).amend(suspect_javascript)),
        }
    }

    /// For what needs the tree of a program, and no bytecode.
    pub(crate) fn analyse(&self, script: &Script) -> Result<((Block, Resolution), Sources), Error> {
        let mut sources = Sources::default();
        let imports =
            Imports { read: &from_disk(self.limits.source_size), known_globals: &Default::default() };
        match analyse(&mut sources, script, &imports) {
            Ok(analysed) => Ok((analysed, sources)),
            Err(diagnostics) => Err(Error::in_source(diagnostics, sources).amend(suspect_javascript)),
        }
    }

    pub(crate) fn vm(&self, program: Program, process: Process) -> Vm {
        let mut vm = Vm::new(Code::new(program), process, self.stress);
        self.natives.iter().for_each(|(name, function)| vm.define(name, Rc::clone(function)));
        vm
    }

    pub(crate) fn process(&self, output: Output, interrupt: Interrupt) -> Result<Process, Error> {
        Ok(Process::new(self.scheduler(&interrupt)?, self.profile, self.limits_in_force(), output, interrupt))
    }

    /// Moves a running process to this runtime's clock. Gives false if it has I/O in progress.
    #[cfg(unix)]
    pub(crate) fn adopt(&self, process: &mut Process) -> Result<bool, Error> {
        fn hand_over<A, B>(old: &mut dyn Any, new: &mut dyn Any) -> bool
        where
            A: Host + 'static,
            B: Host<Time = A::Time, Queue = A::Queue> + 'static,
        {
            let loops = old.downcast_mut::<Loop<A>>().zip(new.downcast_mut::<Loop<B>>());
            loops.is_some_and(|(old, new)| new.take_over(old))
        }
        let mut scheduler = self.scheduler(&process.interrupt)?;
        let moved = match self.clock {
            Clock::Real => hand_over::<SimulatedHost, RealHost>(&mut *process.scheduler, &mut *scheduler),
            _ => hand_over::<RealHost, SimulatedHost>(&mut *process.scheduler, &mut *scheduler),
        };
        if moved {
            (process.scheduler, process.limits) = (scheduler, self.limits_in_force());
        }
        Ok(moved)
    }

    fn limits_in_force(&self) -> Limits {
        if matches!(self.clock, Clock::Real) {
            Limits { steps: u64::MAX, ..self.limits }
        } else {
            self.limits
        }
    }

    fn scheduler(&self, interrupt: &Interrupt) -> Result<Box<dyn Scheduler>, Error> {
        let files = || Files::new(self.limits.memory, interrupt.clone());
        Ok(match self.clock {
            #[cfg(target_family = "wasm")]
            Clock::Real => {
                return Err(Error::plain(
                    "the real clock needs evloop's native build for Linux, and this is WebAssembly: add `--virtual`",
                ));
            }
            #[cfg(unix)]
            Clock::Real => {
                let host = RealHost::new(self.threads, interrupt.clone())
                    .map_err(|error| Error::plain(format!("cannot start the event loop: {error}")))?;
                Box::new(Loop::new(host, self.profile))
            }
            Clock::Simulated { seed } => {
                Box::new(Loop::new(SimulatedHost::new(self.threads, seed, files()), self.profile))
            }
            Clock::Replayed(ref plan) => replaying(plan, self.profile, self.threads, files()),
        })
    }
}
