//! Tracks which variable each name means during the walk, and which functions capture it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binding, Resolution, Variable, VariableId, VariableKind};
use crate::el::syntax::ast::{Function, Name};
use crate::source::Span;

#[derive(Default)]
pub(super) struct Scopes<'a> {
    pub resolution: Resolution,
    /// Beside `resolution.variables`.
    states: Vec<State>,
    visible: FxHashMap<&'a str, VariableId>,
    /// For each open block, its names and what they hide.
    blocks: Vec<Vec<(&'a str, Option<VariableId>)>>,
    functions: Vec<OpenFunction>,
    /// That of the file being walked, if it is an imported one.
    pub module: Option<usize>,
    /// Where that file imports each name that it does.
    imports: FxHashMap<&'a str, Span>,
}

struct State {
    /// How many blocks and functions were open at the declaration.
    block_depth: usize,
    function_depth: usize,
    initialised: bool,
}

struct OpenFunction {
    /// The depth of the block at whose top it is created, if it is a declaration.
    hoisted_in: Option<usize>,
    captures: Vec<VariableId>,
    captured: FxHashSet<VariableId>,
}

impl<'a> Scopes<'a> {
    pub fn enter_block(&mut self) {
        self.blocks.push(Vec::new());
    }

    pub fn leave_block(&mut self) {
        for (name, hidden) in self.blocks.pop().unwrap_or_default() {
            match hidden {
                Some(id) => self.visible.insert(name, id),
                None => self.visible.remove(name),
            };
        }
        if self.blocks.is_empty() {
            self.imports.clear();
        }
    }

    pub fn enter_function(&mut self, hoisted: bool) {
        let hoisted_in = hoisted.then_some(self.blocks.len());
        self.functions.push(OpenFunction {
            hoisted_in,
            captures: Vec::new(),
            captured: FxHashSet::default(),
        });
    }

    pub fn leave_function(&mut self, function: &Function) {
        if let Some(open) = self.functions.pop().filter(|open| !open.captures.is_empty()) {
            self.resolution.captures.insert(function.span.start, open.captures);
        }
    }

    /// Fails with the place of the earlier declaration if the block already has this name.
    pub fn declare(&mut self, name: &'a Name, kind: VariableKind) -> Result<(), Span> {
        let block_depth = self.blocks.len();
        self.check_free(name)?;
        let id = VariableId(self.states.len() as u32);
        let initialised = kind != VariableKind::Let;
        self.states.push(State { block_depth, function_depth: self.functions.len(), initialised });
        self.resolution.variables.push(Variable {
            name: name.text.clone(),
            declared_at: name.span,
            kind,
            top_level: block_depth == 1,
            module: self.module,
            reassigned: false,
            captured: false,
            captured_early: false,
        });
        self.show(name, id);
        Ok(())
    }

    /// Gives another file's variable a name in this one. Fails as `declare` does.
    pub fn import(&mut self, name: &'a Name, id: VariableId) -> Result<(), Span> {
        self.check_free(name)?;
        self.imports.insert(&name.text, name.span);
        self.show(name, id);
        Ok(())
    }

    /// Where `name` is imported, if it means another file's variable here.
    pub fn import_of(&self, name: &str) -> Option<Span> {
        let is_foreign = self.resolution.variable(self.find(name)?).module != self.module;
        self.imports.get(name).copied().filter(|_| is_foreign)
    }

    fn check_free(&self, name: &Name) -> Result<(), Span> {
        match self.find(&name.text).filter(|id| self.states[id.index()].block_depth == self.blocks.len()) {
            Some(id) => Err(self.import_of(&name.text).unwrap_or(self.resolution.variable(id).declared_at)),
            None => Ok(()),
        }
    }

    pub fn is_top_level(&self) -> bool {
        self.blocks.len() == 1
    }

    fn show(&mut self, name: &'a Name, id: VariableId) {
        let hidden = self.visible.insert(&name.text, id);
        if let Some(block) = self.blocks.last_mut() {
            block.push((&name.text, hidden));
        }
        self.bind(name, Binding::Variable(id));
    }

    pub fn initialise(&mut self, id: VariableId) {
        self.states[id.index()].initialised = true;
    }

    pub fn find(&self, name: &str) -> Option<VariableId> {
        self.visible.get(name).copied()
    }

    pub fn visible_names(&self) -> impl Iterator<Item = &str> {
        self.visible.keys().copied()
    }

    pub fn bind(&mut self, name: &Name, binding: Binding) {
        self.resolution.bindings.insert(name.span.start, binding);
    }

    /// Whether a use here is sure to come before the variable's `let` has run.
    pub fn is_premature(&self, id: VariableId) -> bool {
        let state = &self.states[id.index()];
        !state.initialised && state.function_depth == self.functions.len()
    }

    /// Notes a use in every function between here and the declaration.
    pub fn capture(&mut self, id: VariableId) {
        let state = &self.states[id.index()];
        let crossed = &mut self.functions[state.function_depth..];
        // The inner closures are created by the outermost, so never earlier than it.
        let Some(outermost) = crossed.first() else { return };
        let variable = &mut self.resolution.variables[id.index()];
        variable.captured = true;
        if matches!(variable.kind, VariableKind::Let | VariableKind::Function) {
            variable.captured_early |= !state.initialised || outermost.hoisted_in == Some(state.block_depth);
        }
        if variable.top_level {
            return;
        }
        for function in crossed.iter_mut().rev() {
            // If this one has it, so have all that enclose it.
            if !function.captured.insert(id) {
                break;
            }
            function.captures.push(id);
        }
    }
}
