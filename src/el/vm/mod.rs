//! The virtual machine that runs `.el` bytecode, as a guest of the loop.
//!
//! Calls never recurse on the native stack, and the VM is never re-entered: each callback starts at
//! the bottom of its own stack and returns into a prelude, which starts the next tick or job.

mod budget;
mod builtins;
mod call_stack;
mod combinators;
mod coroutine;
mod decoder;
mod dispatch;
mod entries;
mod errors;
mod exchange;
mod guest;
mod heap;
mod inspect;
mod iteration;
mod library;
mod list;
mod operators;
mod parcel;
mod perform;
mod process;
mod promise;
mod record;
mod report;
mod requests;
mod scheduling;
mod show;
mod stack;
mod streams;
mod summary;
mod text;
mod value;
mod waits;
mod work;

use crate::el::builtin::ProcessEventName;
use crate::el::bytecode::{Constant, Field};
use crate::el::data::Native;
use crate::event_loop::Fifo;
use crate::event_loop::process::{Maker, Process, Stop};
pub(crate) use dispatch::Code;
use dispatch::Pause;
use errors::Thrown;
pub(crate) use guest::Bytecode;
use heap::{Heap, Kind};
use promise::PromiseJob;
use stack::Stack;
use text::Bookmark;
use value::{Tag, Value};

pub(crate) struct Vm {
    /// Steps until the next checkpoint.
    fuel: i64,
    pause: Pause,
    heap: Heap,
    stack: Stack,
    jobs: Fifo<PromiseJob>,
    one_job_only: bool,
    process: Process,
    program: Code,
    globals: Vec<Value>,
    constants: Vec<Value>,
    /// The program's field names, as strings.
    names: Vec<Value>,
    characters: [Value; 128],
    listeners: [Vec<Value>; ProcessEventName::ALL.len()],
    natives: Vec<Native>,
    input: process::Input,
    /// If the run is traced, the promises that may be pending, apart from those that wait for another.
    promises: Option<Vec<Value>>,
    /// The latest instruction that left the inner loop.
    site: u32,
    stopped: Stop,
    thrown: Thrown,
    /// Of the promise, if `thrown` is a rejection.
    unhandled: Option<Maker>,
    /// The instruction at which the latest callback was abandoned, then each call that led to it.
    trace: Vec<u32>,
    /// What the main script returned.
    result: Value,
    bookmark: Bookmark,
    scratch: String,
    collections: u64,
    /// When this much memory is in use, old objects are collected too.
    next_major: usize,
}

impl Vm {
    /// With `stress`, it collects garbage after every allocation.
    pub fn new(program: Code, process: Process, stress: bool) -> Self {
        let mut vm = Self {
            fuel: budget::FUEL,
            pause: Pause::Done,
            heap: Heap::new(stress),
            stack: Stack::new(program.clone()),
            jobs: Fifo::default(),
            one_job_only: false,
            next_major: budget::TINY_HEAP.min(process.limits.memory),
            process,
            program,
            globals: Vec::new(),
            constants: Vec::new(),
            names: Vec::new(),
            characters: [Value::NIL; 128],
            listeners: Default::default(),
            natives: Vec::new(),
            input: process::Input::default(),
            promises: None,
            site: 0,
            stopped: Stop::Exit,
            thrown: Thrown { value: Value::NIL, site: 0, rejection: None },
            unhandled: None,
            trace: Vec::new(),
            result: Value::NIL,
            bookmark: Bookmark::default(),
            scratch: String::new(),
            collections: 0,
        };
        vm.load();
        vm
    }

    /// Makes values of whatever the program has gained since the last call.
    fn load(&mut self) {
        self.globals.resize(self.program.global_count as usize, Value::UNSET);
        let fields = &self.program.fields[self.names.len()..];
        self.names.extend(fields.iter().map(|name| self.heap.text(name)));
        for constant in &self.program.constants[self.constants.len()..] {
            self.constants.push(match *constant {
                Constant::Number(number) => number.into(),
                Constant::Text(ref text) => match self.program.field_numbers.get(text) {
                    Some(&field) => self.names[usize::from(field)],
                    None => self.heap.text(text),
                },
                Constant::Function(entry) => {
                    Value::object(Tag::Closure, self.heap.create(Kind::Closure, 0, entry, []))
                }
                Constant::Builtin(builtin) => Value::builtin(builtin),
            });
        }
    }

    #[inline]
    fn name_of(&self, field: Field) -> Value {
        self.names[field as usize]
    }
}
