//! From a resolved tree to bytecode.
//!
//! Registers are handed out like a stack: a frame's variables first, then temporaries. An expression
//! can never assign to a variable that lives in a register, so such a variable is used in place.
//!
//! Every shortcut asks [`Compiler::optimises`] first, so that plain bytecode can vouch for it.

mod assembler;
mod conditions;
mod control;
mod expressions;
mod forms;
mod functions;
mod inlining;
mod iterations;
mod script;
mod statements;
mod variables;

use rustc_hash::FxHashMap;

use crate::el::builtin::Builtin;
use crate::el::bytecode::{Constant, FunctionKind, Op, Program, Register, iteration};
use crate::el::modules::{Imports, analyse, from_disk};
use crate::el::resolve::{Resolution, VariableId};
use crate::el::syntax::ast;
use crate::source::Span;
use crate::source::diagnostic::Diagnostic;
use crate::source::script::{Script, Tests};
use assembler::{Assembler, Label};
use control::Enclosing;
use variables::Place;

/// Whether more code may be compiled into the same program later.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Whole,
    /// Its top-level names stay visible to later entries, which may also assign to them.
    Entry,
}

/// Adds a script and what it imports to `program` as its new main script, which returns the value of a final expression.
pub(crate) fn compile(
    program: &mut Program,
    script: &Script,
    most_bytes: usize,
    unit: Unit,
) -> Result<(), Vec<Diagnostic>> {
    let base = program.sources.next_base();
    let imports = Imports { read: &from_disk(most_bytes), known_globals: &program.globals };
    let (tree, mut resolution) = analyse(&mut program.sources, script, &imports)?;
    program.warnings = std::mem::take(&mut resolution.warnings);
    program.is_test = script.tests != Tests::LeftOut;
    let mut compiler = Compiler {
        places: vec![Place::Undeclared; resolution.variables().len()],
        first_constant: program.constants.len(),
        program,
        resolution: &resolution,
        unit,
        frame: Frame::default(),
        entries: Vec::new(),
        texts: FxHashMap::default(),
        builtin_functions: FxHashMap::default(),
        formulas: FxHashMap::default(),
        error: None,
    };
    let (start, first_constant) = (compiler.program.code.len(), compiler.first_constant);
    compiler.main(&tree, Span::new(base, base));
    let Some(error) = compiler.error else { return Ok(()) };
    program.forget_from(start, first_constant);
    Err(vec![error])
}

struct Compiler<'a> {
    program: &'a mut Program,
    resolution: &'a Resolution,
    unit: Unit,
    /// By variable, as the function that declares it sees it.
    places: Vec<Place>,
    frame: Frame,
    /// Instructions name a function by its index here until all have been laid out.
    entries: Vec<u32>,
    first_constant: usize,
    texts: FxHashMap<&'a str, u32>,
    /// The constant of each built-in that calls back and has been used as a value.
    builtin_functions: FxHashMap<Builtin, u32>,
    /// By the index of each function that can be inlined.
    formulas: FxHashMap<u32, (&'a ast::Function, &'a ast::Expr)>,
    /// The first limit that the program went past.
    error: Option<Diagnostic>,
}

/// The function being compiled.
#[derive(Default)]
struct Frame {
    code: Assembler,
    /// The lowest register that is not in use.
    free: Register,
    /// The lowest register above all variables.
    above_variables: Register,
    most_registers: Register,
    captures: FxHashMap<VariableId, u16>,
    /// Only an `async fn` has one.
    coroutine: Option<Register>,
    /// The function of the latest `await f(...)`.
    awaited_callee: Option<Span>,
    enclosing: Vec<Enclosing>,
}

impl<'a> Compiler<'a> {
    fn main(&mut self, tree: &'a ast::Block, span: Span) {
        let start = self.program.code.len();
        let main = self.reserve_function();
        self.begin_function(0, span);
        self.script(tree, span);
        self.end_function(main, 0, FunctionKind::Main, span);
        self.program.main = self.entries[main as usize];
        self.program.main_awaits = self.resolution.main_awaits;

        for op in &mut self.program.code[start..] {
            if let Op::Closure { entry, .. } | Op::Function { entry, .. } | Op::CallDirect { entry, .. } = op
            {
                *entry = self.entries[*entry as usize];
            }
        }
        for constant in &mut self.program.constants[self.first_constant..] {
            if let Constant::Function(entry) = constant {
                *entry = self.entries[*entry as usize];
            }
        }
    }

    fn optimises(&self) -> bool {
        !self.program.plain
    }

    fn emit(&mut self, op: Op, span: Span) {
        self.frame.code.emit(op, span);
    }

    fn jump(&mut self, op: Op, to: Label, span: Span) {
        self.frame.code.jump(op, to, span);
    }

    fn go_to(&mut self, to: Label, span: Span) {
        self.jump(Op::Jump { offset: 0 }, to, span);
    }

    fn label(&mut self) -> Label {
        self.frame.code.label()
    }

    fn place(&mut self, label: Label) {
        self.frame.code.place(label);
    }

    fn temporary(&mut self, span: Span) -> Register {
        let register = self.frame.free;
        // A call and an iteration need a few more registers above its own.
        if register < Register::MAX - iteration::REGISTERS {
            self.frame.free += 1;
            self.frame.most_registers = self.frame.most_registers.max(self.frame.free);
        } else {
            self.exceed("variables and pending values in one function", span);
        }
        register
    }

    /// A register with nothing in use above it, in which to work towards a value for `to`.
    fn scratch_for(&mut self, to: Register, span: Span) -> Register {
        if to >= self.frame.above_variables && to + 1 == self.frame.free { to } else { self.temporary(span) }
    }

    fn copy(&mut self, to: Register, from: Register, span: Span) {
        if to != from {
            self.emit(Op::Move { to, from }, span);
        }
    }

    /// Frees the registers that `compile` takes.
    fn scoped(&mut self, compile: impl FnOnce(&mut Self)) {
        let Frame { free, above_variables, .. } = self.frame;
        // The deepest program allowed needs more stack than a thread is sure to have.
        stacker::maybe_grow(64 * 1024, 1024 * 1024, || compile(self));
        (self.frame.free, self.frame.above_variables) = (free, above_variables);
    }

    fn constant(&mut self, constant: Constant) -> u32 {
        self.program.constants.push(constant);
        self.program.constants.len() as u32 - 1
    }

    fn field(&mut self, name: &ast::Name) -> u16 {
        self.program.field_number(&name.text).unwrap_or_else(|| {
            self.exceed("different field names in one program", name.span);
            0
        })
    }

    fn exceed(&mut self, what: &str, span: Span) {
        self.error.get_or_insert_with(|| {
            Diagnostic::new(format!("there are too many {what}"), span).note("the limit is about 65,000")
        });
    }
}
