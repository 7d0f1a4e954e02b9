//! Ties every name to its declaration, and finds the errors that need no run.
//!
//! `walk` goes through the tree once, `scopes` knows what each name means at that point, and `errors`
//! words what is wrong. `unused` finds the values that are computed and then lost.

mod errors;
mod imports;
mod scopes;
#[cfg(test)]
mod tests;
mod unused;
mod walk;

use rustc_hash::FxHashMap;

use crate::el::builtin::Builtin;
use crate::el::syntax::ast;
use crate::source::Span;
use crate::source::diagnostic::Diagnostic;

/// `known_globals` are the top-level names of earlier REPL entries, which `program` may declare again.
pub(crate) fn resolve(
    program: &ast::Block,
    known_globals: &FxHashMap<String, u32>,
) -> Result<Resolution, Vec<Diagnostic>> {
    walk::Walker::new(known_globals).program(program)
}

#[derive(Debug, Default)]
pub(crate) struct Resolution {
    variables: Vec<Variable>,
    /// By the offset of the name.
    bindings: FxHashMap<u32, Binding>,
    /// By the offset of the function. One that captures nothing has no entry.
    captures: FxHashMap<u32, Vec<VariableId>>,
    /// Whether there is an `await` outside every function.
    pub main_awaits: bool,
    pub warnings: Vec<Diagnostic>,
}

impl Resolution {
    /// What a declared or used name stands for. Fields and events have no binding.
    pub fn binding(&self, name: &ast::Name) -> Binding {
        self.bindings[&name.span.start]
    }

    #[cfg(test)]
    pub fn binding_at(&self, offset: u32) -> Option<Binding> {
        self.bindings.get(&offset).copied()
    }

    pub fn uses(&self, builtin: Builtin) -> bool {
        self.bindings.values().any(|&binding| binding == Binding::Builtin(builtin))
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The outer variables that `function` and the functions in it use, except top-level ones.
    pub fn captures(&self, function: &ast::Function) -> &[VariableId] {
        self.captures.get(&function.span.start).map_or(&[], Vec::as_slice)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binding {
    Variable(VariableId),
    KnownGlobal,
    Builtin(Builtin),
}

/// An index into [`Resolution::variables`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(pub u32);

impl VariableId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub declared_at: Span,
    pub kind: VariableKind,
    /// Declared directly in the outermost block of its file.
    pub top_level: bool,
    /// The index of its file's [`ast::StatementKind::Module`], if that is an imported one.
    pub module: Option<usize>,
    pub reassigned: bool,
    /// Used by an inner function or scheduling block.
    pub captured: bool,
    /// A closure that captures it may be created before it has its first value: one that comes before
    /// the end of its `let`, or a function hoisted in the same block.
    pub captured_early: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum VariableKind {
    Let,
    Function,
    /// Also the name after `as`.
    Parameter,
    Loop,
}

/// The deepest program allowed needs more stack than a thread is sure to have.
fn with_stack<T>(walk: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 * 1024, 1024 * 1024, walk)
}
