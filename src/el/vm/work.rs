//! `work`: a call that runs on one of the pool's threads, in a VM of its own.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Vm;
use super::parcel::{Obstacle, Parcel};
use super::perform::Arguments;
use super::value::{Tag, Value};
use crate::el::bytecode::{CALLBACK_FRAME, FIRST_PARAMETER, Need, Op, prelude};
use crate::event_loop::process::{Capture, Flow, Process, Stop, Stream, Transcript};
use crate::event_loop::{Finished, Opaque, Work};
use crate::source::Span;

/// All that a call needs from the heap that it was made in.
#[derive(Default)]
struct Cargo {
    parcel: Parcel,
    /// The function, then its arguments.
    call: Vec<Value>,
    globals: Vec<(u32, Value)>,
}

struct Outcome {
    logged: Transcript,
    parcel: Parcel,
    /// The error is what was thrown.
    result: Result<Value, Value>,
    /// The instruction that has thrown, if one has.
    thrown_at: Option<u32>,
}

impl Vm {
    /// A call that cannot be moved becomes a job that fails with the reason.
    pub(super) fn job(&mut self, who: &str, call: Arguments) -> Flow<Work> {
        let function = call.get(0);
        if !function.is(Tag::Closure) || self.builtin_behind(function).is_some() {
            let found = if function.is_function() { "a built-in one" } else { function.kind_name() };
            return Err(
                self.fail("TypeError", &format!("{who} needs a function of the program, not {found}"))
            );
        }
        let cargo = self.pack(call.all().collect());
        let (program, profile, limits) = (self.program.clone(), self.process.profile, self.process.limits);
        let stress = self.heap.is_stressed();
        let bytes = cargo.as_ref().map_or(0, |cargo| cargo.parcel.bytes());
        Ok(Work::new(bytes, limits.memory, move |clock, interrupt| {
            let logged = Capture::new(limits.memory);
            let mut vm = Self::new(
                program.clone(),
                Process::new(clock, profile, limits, logged.output(), interrupt.clone()),
                stress,
            );
            let result = match &cargo {
                Ok(cargo) => vm.run_cargo(cargo),
                Err(reason) => Err(vm.new_error("TypeError", reason).into()),
            };
            interrupt.check()?;
            let thrown_at = (result == Err(vm.thrown.value)).then_some(vm.thrown.site);
            let (parcel, result) = vm.pack_result(result);
            _ = vm.process.output.flush();
            let outcome = Outcome { logged: logged.take_both(), parcel, result, thrown_at };
            let bytes = outcome.logged.bytes() + outcome.parcel.bytes();
            Ok(Finished { outcome: Opaque(Arc::new(outcome)), ms: vm.process.elapsed_ms(), bytes })
        }))
    }

    fn pack(&self, call: Vec<Value>) -> Result<Cargo, String> {
        let mut cargo = Cargo { call, ..Cargo::default() };
        let (mut values, mut functions) = (cargo.call.clone(), Vec::new());
        let (mut seen_functions, mut seen_globals) = (FxHashSet::default(), FxHashSet::default());
        loop {
            for value in values.drain(..) {
                let added = cargo.parcel.add(value, |entry| functions.push(entry));
                added.map_err(|obstacle| self.explain_obstacle(obstacle, "to"))?;
            }
            let Some(entry) = functions.pop() else { return Ok(cargo) };
            for (at, need) in
                seen_functions.insert(entry).then(|| self.program.needs_of(entry)).into_iter().flatten()
            {
                let span = self.program.spans[at as usize];
                match need {
                    Need::Function(entry) => functions.push(entry),
                    Need::Global(global) if self.program.reassigned_globals.contains(&global) => {
                        return Err(self.uses_mutable(span));
                    }
                    Need::Global(global) if seen_globals.insert(global) => {
                        values.push(self.globals[global as usize]);
                        cargo.globals.push((global, self.globals[global as usize]));
                    }
                    Need::Global(_) => {}
                    Need::TheLoop => {
                        let place = self.program.place(span);
                        return Err(format!(
                            "work cannot schedule anything, but {place} needs the event loop"
                        ));
                    }
                }
            }
        }
    }

    fn explain_obstacle(&self, obstacle: Obstacle, direction: &str) -> String {
        match obstacle {
            Obstacle::Value(kind) => format!("work cannot copy {kind} {direction} another thread"),
            Obstacle::Variable(entry, capture) => match self.program.use_of_capture(entry, capture) {
                Some(span) => self.uses_mutable(span),
                None => {
                    let place = self.program.place(self.program.spans[entry as usize]);
                    format!(
                        "work cannot share a variable that is assigned to, as the function at {place} does"
                    )
                }
            },
        }
    }

    fn uses_mutable(&self, span: Span) -> String {
        let (name, place) = (self.program.sources.text(span), self.program.place(span));
        format!("work cannot share `{name}` ({place}), which is assigned to: pass it as an argument")
    }

    fn run_cargo(&mut self, cargo: &Cargo) -> Result<Value, Value> {
        let copy = cargo.parcel.unpack(self, false);
        cargo.globals.iter().for_each(|&(global, value)| self.globals[global as usize] = copy(value));
        let function = copy(cargo.call[0]);
        let at = self.enter(function, Value::NIL, prelude::HALT);
        if let Op::Header { parameters, .. } = self.program.code[function.pointee().extra() as usize] {
            for index in 0..parameters {
                at.set(
                    FIRST_PARAMETER + index,
                    cargo.call.get(1 + usize::from(index)).map_or(Value::NIL, |&value| copy(value)),
                );
            }
        }
        match self.execute(at) {
            Ok(()) => Ok(self.stack.prelude(prelude::HALT).get(CALLBACK_FRAME)),
            Err(Stop::Threw) => Err(self.thrown.value),
            Err(Stop::OutOfSteps) => Err(self.new_error("RangeError", "work reached the step limit").into()),
            // Nobody sees the result of an interrupted job.
            Err(Stop::Interrupted) => Ok(Value::NIL),
            Err(_) => Err(self.new_error("RangeError", "work ran out of memory").into()),
        }
    }

    fn pack_result(&mut self, result: Result<Value, Value>) -> (Parcel, Result<Value, Value>) {
        let (mut parcel, value) = (Parcel::default(), result.unwrap_or_else(|thrown| thrown));
        match parcel.add(value, |_| {}) {
            Ok(()) => (parcel, result),
            Err(obstacle) => {
                let error = self.new_error("TypeError", &self.explain_obstacle(obstacle, "from"));
                self.pack_result(Err(error.into()))
            }
        }
    }

    /// Prints what the job has logged, and gives its result or what it threw and where.
    pub(super) fn receive_outcome(
        &mut self,
        Opaque(outcome): &Opaque,
    ) -> Flow<Result<Value, (Value, Option<u32>)>> {
        let Some(Outcome { logged, parcel, result, thrown_at }) = outcome.downcast_ref() else {
            return Ok(Ok(Value::NIL));
        };
        for (stream, text) in logged.pieces() {
            for line in text.split_inclusive('\n') {
                match stream {
                    Stream::Stdout => self.process.print(line.as_bytes())?,
                    Stream::Stderr => self.process.print_error(line),
                }
            }
        }
        let copy = parcel.unpack(self, true);
        Ok(result.map(&copy).map_err(|thrown| (copy(thrown), *thrown_at)))
    }
}
