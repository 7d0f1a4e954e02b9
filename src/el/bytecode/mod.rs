//! Compiled programs. They hold no heap pointers, so threads can share them.

mod disassemble;
mod op;
mod operands;
mod reach;
mod verify;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use op::{FEW_FIELDS, FIRST_PARAMETER, Op, Register, iteration};
pub(crate) use reach::Need;
pub(crate) use verify::Verified;

use crate::el::builtin::Builtin;
use crate::source::diagnostic::Diagnostic;
use crate::source::{Sources, Span};

/// Where in the prelude each kind of callback returns to. Each such place has room for a `Nop`.
pub(crate) mod prelude {
    pub const HALT: u32 = 1;
    pub const NEXT_TICK: u32 = 3;
    pub const NEXT_JOB: u32 = 5;
    pub const REACTION_DONE: u32 = 7;
    pub const FINALLY_DONE: u32 = 9;
    pub(super) const REACTION_THREW: u32 = 11;
    pub const CALL_THEN: u32 = 12;
    pub(super) const THENABLE_DONE: u32 = 13;
    pub(super) const THENABLE_THREW: u32 = 15;
    pub const LENGTH: u32 = 16;
}

/// The VM keeps the length of a jump or a call in 32 bits, as a number of bytes.
pub(crate) const MOST_INSTRUCTIONS: usize = (1 << 26) - 1;

/// Every frame has this many above its own. A handler writes two, which its function may not otherwise use.
pub(crate) const SPARE_REGISTERS: usize = 4;

/// Where a callback's frame starts, among the registers of the prelude.
pub(crate) const CALLBACK_FRAME: Register = 1;

macro_rules! known_fields {
    ($($variant:ident $name:literal,)*) => {
        /// The fields that the VM itself uses. Every program numbers them first.
        #[derive(Debug, Clone, Copy)]
        pub(crate) enum Field { $($variant,)* }

        const KNOWN_FIELDS: &[&str] = &[$($name,)*];
    };
}

known_fields! {
    Then "then",
    Name "name",
    Message "message",
    Code "code",
    Errors "errors",
    Status "status",
    Value "value",
    Reason "reason",
    Promise "promise",
    Resolve "resolve",
    Reject "reject",
    Port "port",
    Size "size",
    IsFile "isFile",
    IsDirectory "isDirectory",
}

#[derive(Debug, Clone)]
pub(crate) enum Constant {
    Number(f64),
    Text(String),
    /// A closure that captures nothing, by its entry.
    Function(u32),
    Builtin(Builtin),
}

/// Where an exception goes. It is at `target`, with the thrown value in `register`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Handler {
    pub target: u32,
    pub register: Register,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum FunctionKind {
    Main,
    Named(String),
    Anonymous,
    /// The block of a scheduling form, with the words that introduce it.
    Block(&'static str),
    /// A built-in that calls back, where it is used as a value.
    Builtin(Builtin),
    /// The tick that throws again what a main script that awaits has thrown.
    MainFailure,
    Test(String),
}

#[derive(Debug, Clone)]
pub(crate) struct FunctionInfo {
    pub entry: u32,
    pub kind: FunctionKind,
    /// The register that holds its coroutine, if it may await.
    pub coroutine: Option<Register>,
    pub span: Span,
}

/// All the code compiled so far, one function after another. A REPL keeps adding to it.
#[derive(Debug, Clone)]
pub(crate) struct Program {
    pub sources: Sources,
    pub code: Vec<Op>,
    /// For each instruction.
    pub spans: Vec<Span>,
    /// For each instruction.
    pub handlers: Vec<Option<Handler>>,
    /// In order of entry.
    pub functions: Vec<FunctionInfo>,
    pub constants: Vec<Constant>,
    pub fields: Vec<String>,
    pub field_numbers: FxHashMap<String, u16>,
    /// The top-level names of the script itself. Those of the files that it imports only have numbers.
    pub globals: FxHashMap<String, u32>,
    pub global_count: u32,
    /// The names among `globals` that stand for another file's variable.
    imported_globals: FxHashSet<String>,
    /// Those that are assigned to anywhere.
    pub reassigned_globals: FxHashSet<u32>,
    /// The most that any function needs.
    pub max_registers: Register,
    /// The entry of the script compiled last.
    pub main: u32,
    /// Whether that script has a top-level `await`.
    pub main_awaits: bool,
    /// Whether that script ends in a test.
    pub is_test: bool,
    /// About that script and the files that it imports.
    pub warnings: Vec<Diagnostic>,
    /// What `args()` gives.
    pub arguments: Vec<String>,
    /// It takes no shortcut and lets the VM fuse nothing, so that tests can compare the two kinds.
    pub plain: bool,
}

impl Default for Program {
    fn default() -> Self {
        let mut code = vec![Op::Halt; prelude::LENGTH as usize];
        let mut handlers = vec![None; code.len()];
        for (place, op, on_throw) in [
            (prelude::NEXT_TICK, Op::NextTick, None),
            (prelude::NEXT_JOB, Op::NextJob, None),
            (prelude::REACTION_DONE, Op::ReactionDone, Some(prelude::REACTION_THREW)),
            (prelude::FINALLY_DONE, Op::FinallyDone, Some(prelude::REACTION_THREW)),
            (prelude::REACTION_THREW, Op::ReactionThrew, None),
            (prelude::CALL_THEN, Op::Call { frame: CALLBACK_FRAME, arguments: 2 }, None),
            (prelude::THENABLE_DONE, Op::NextJob, Some(prelude::THENABLE_THREW)),
            (prelude::THENABLE_THREW, Op::ThenableThrew, None),
        ] {
            code[place as usize] = op;
            // As for any call, the handler is that of the instruction before the return address.
            handlers[place as usize - 1] =
                on_throw.map(|target| Handler { target, register: CALLBACK_FRAME });
        }
        Self {
            sources: Sources::default(),
            spans: vec![Span { start: 0, end: 0 }; code.len()],
            code,
            handlers,
            functions: Vec::new(),
            constants: Vec::new(),
            fields: KNOWN_FIELDS.iter().map(|&name| name.to_owned()).collect(),
            field_numbers: KNOWN_FIELDS.iter().map(|&name| name.to_owned()).zip(0..).collect(),
            globals: FxHashMap::default(),
            global_count: 0,
            imported_globals: FxHashSet::default(),
            reassigned_globals: FxHashSet::default(),
            max_registers: 8,
            main: 0,
            main_awaits: false,
            is_test: false,
            warnings: Vec::new(),
            arguments: Vec::new(),
            plain: false,
        }
    }
}

impl Program {
    pub fn plain() -> Self {
        use prelude::{FINALLY_DONE, HALT, NEXT_JOB, NEXT_TICK, REACTION_DONE, THENABLE_DONE};
        let mut program = Self { plain: true, ..Self::default() };
        for place in [HALT, NEXT_TICK, NEXT_JOB, REACTION_DONE, FINALLY_DONE, THENABLE_DONE] {
            program.code[place as usize + 1] = std::mem::replace(&mut program.code[place as usize], Op::Nop);
        }
        program
    }

    pub fn push(&mut self, op: Op, span: Span, handler: Option<Handler>) {
        self.code.push(op);
        self.spans.push(span);
        self.handlers.push(handler);
    }

    /// Drops code that went past a limit, and so is malformed.
    pub fn forget_from(&mut self, start: usize, first_constant: usize) {
        self.code.truncate(start);
        self.spans.truncate(start);
        self.handlers.truncate(start);
        self.constants.truncate(first_constant);
        self.functions.retain(|function| (function.entry as usize) < start);
    }

    /// `None` if the program has too many fields.
    pub fn field_number(&mut self, name: &str) -> Option<u16> {
        if let Some(&number) = self.field_numbers.get(name) {
            return Some(number);
        }
        let number = u16::try_from(self.fields.len()).ok()?;
        self.fields.push(name.to_owned());
        self.field_numbers.insert(name.to_owned(), number);
        Some(number)
    }

    pub fn global_number(&mut self, name: &str) -> u32 {
        if self.imported_globals.remove(name) || !self.globals.contains_key(name) {
            let number = self.unnamed_global();
            self.globals.insert(name.to_owned(), number);
        }
        self.globals[name]
    }

    pub fn unnamed_global(&mut self) -> u32 {
        self.global_count += 1;
        self.global_count - 1
    }

    /// Lets later entries use another file's variable.
    pub fn import_global(&mut self, name: &str, number: u32) {
        self.globals.insert(name.to_owned(), number);
        self.imported_globals.insert(name.to_owned());
    }

    /// "line 3", with the file's name if it is not that of the latest script.
    pub fn place(&self, span: Span) -> String {
        let (location, home) =
            (self.sources.locate(span.start), self.sources.locate(self.spans[self.main as usize].start));
        match location.file == home.file {
            true => format!("line {}", location.line),
            false => format!("line {} of {}", location.line, self.sources.name(location.file)),
        }
    }

    /// `None` in the prelude.
    pub fn function_at(&self, at: u32) -> Option<&FunctionInfo> {
        self.functions[..self.functions.partition_point(|function| function.entry <= at)].last()
    }
}
