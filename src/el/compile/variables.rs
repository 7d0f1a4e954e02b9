//! Decides where each variable lives, and reads and writes it there.

use super::{Compiler, Unit};
use crate::el::bytecode::{Constant, Op, Register};
use crate::el::resolve::{Binding, VariableId, VariableKind};
use crate::el::syntax::ast::{BinaryOp, Block, Expr, ExprKind, Name, StatementKind};

/// Past this, top-level variables become globals, which are not limited in number.
const TOP_LEVEL_REGISTERS: Register = 128;

#[derive(Debug, Clone, Copy)]
pub(super) enum Place {
    Undeclared,
    /// Closures take a copy.
    Register(Register),
    /// Closures share the cell, which is in this register.
    Cell(Register),
    Global(u32),
    /// A top-level function that is never assigned to.
    Fixed {
        function: u32,
        constant: u32,
        parameters: usize,
    },
}

/// A name as the function being compiled sees it.
#[derive(Debug, Clone, Copy)]
pub(super) enum Access {
    Own(Place),
    Capture(u16),
    CapturedCell(u16),
}

impl<'a> Compiler<'a> {
    /// Gives a place to the variables that closures may need early, then creates the block's functions.
    pub(super) fn hoist(&mut self, block: &'a Block) {
        for statement in block {
            let (name, function) = match &statement.kind {
                StatementKind::Let(name, _) => (name, None),
                StatementKind::Function(name, function) => (name, Some(function)),
                _ => continue,
            };
            let id = self.declared(name);
            let variable = self.resolution.variable(id);
            let is_fixed = variable.top_level && self.unit == Unit::Whole && !variable.reassigned;
            self.places[id.index()] = match function {
                Some(function) if is_fixed && self.optimises() => {
                    let index = self.reserve_function();
                    self.consider_inlining(index, function);
                    let constant = self.constant(Constant::Function(index));
                    Place::Fixed { function: index, constant, parameters: function.parameters.len() }
                }
                _ if variable.top_level && (variable.captured || self.unit == Unit::Entry) => {
                    self.new_global(name)
                }
                _ if variable.captured_early => Place::Cell(self.new_cell(name)),
                _ => continue,
            };
        }
        for statement in block {
            if let StatementKind::Function(name, function) = &statement.kind {
                self.declare_function(name, function);
            }
        }
    }

    /// Gives a variable its first value, which is in `from`: a parameter or the highest temporary.
    pub(super) fn initialise(&mut self, name: &Name, from: Register) {
        let id = self.declared(name);
        let variable = self.resolution.variable(id);
        // A loop writes its variable's register itself, and each round needs a copy.
        let may_be_copied = !variable.reassigned && (self.optimises() || variable.kind == VariableKind::Loop);
        if let Place::Undeclared = self.places[id.index()] {
            self.places[id.index()] = if variable.top_level && from >= TOP_LEVEL_REGISTERS {
                self.new_global(name)
            } else if variable.captured && !may_be_copied {
                Place::Cell(self.new_cell(name))
            } else {
                self.frame.above_variables = self.frame.free;
                Place::Register(from)
            };
        }
        match self.places[id.index()] {
            Place::Global(global) => self.emit(Op::InitGlobal { from, global }, name.span),
            Place::Cell(cell) => self.emit(Op::InitCell { cell, from }, name.span),
            _ => {}
        }
        self.frame.free = self.frame.above_variables;
    }

    fn new_global(&mut self, name: &Name) -> Place {
        Place::Global(match self.resolution.variable(self.declared(name)).module {
            Some(_) => self.program.unnamed_global(),
            None => self.program.global_number(&name.text),
        })
    }

    fn new_cell(&mut self, name: &Name) -> Register {
        let to = self.temporary(name.span);
        self.frame.above_variables = self.frame.free;
        let reassigned = self.resolution.variable(self.declared(name)).reassigned;
        self.emit(Op::NewCell { reassigned, to }, name.span);
        to
    }

    pub(super) fn declared(&self, name: &Name) -> VariableId {
        match self.resolution.binding(name) {
            Binding::Variable(id) => id,
            other => unreachable!("a declaration is bound to {other:?}"),
        }
    }

    /// `None` for a built-in function.
    pub(super) fn access(&self, name: &Name) -> Option<Access> {
        match self.resolution.binding(name) {
            Binding::Variable(id) => Some(self.access_to(id)),
            Binding::KnownGlobal => Some(Access::Own(Place::Global(self.program.globals[&name.text]))),
            Binding::Builtin(_) => None,
        }
    }

    pub(super) fn access_to(&self, id: VariableId) -> Access {
        match (self.frame.captures.get(&id), self.places[id.index()]) {
            (Some(&capture), Place::Cell(_)) => Access::CapturedCell(capture),
            (Some(&capture), _) => Access::Capture(capture),
            (None, place) => Access::Own(place),
        }
    }

    /// The register in which a variable can be used in place, if there is one.
    pub(super) fn register_of(&self, name: &Name) -> Option<Register> {
        if let Some(Access::Own(Place::Register(register))) = self.access(name)
            && self.optimises()
        {
            Some(register)
        } else {
            None
        }
    }

    pub(super) fn load(&mut self, name: &Name, to: Register) {
        let op = match (self.access(name), self.resolution.binding(name)) {
            (Some(Access::Own(Place::Register(from))), _) => return self.copy(to, from, name.span),
            (Some(Access::Own(Place::Cell(cell))), _) => Op::GetCell { to, cell },
            (Some(Access::Own(Place::Global(global))), _) => Op::GetGlobal { to, global },
            (Some(Access::Own(Place::Fixed { constant, .. })), _) => Op::LoadConstant { to, constant },
            (Some(Access::Capture(capture)), _) => Op::GetCapture { to, capture },
            (Some(Access::CapturedCell(capture)), _) => Op::GetCapturedCell { to, capture },
            (_, Binding::Builtin(builtin)) => {
                Op::LoadConstant { to, constant: self.builtin_constant(builtin, name.span) }
            }
            _ => unreachable!("`{}` is read before it has a place", name.text),
        };
        self.emit(op, name.span);
    }

    /// For `name += value`, where that is a load, one instruction and a store.
    pub(super) fn shortcut(&self, name: &Name, op: BinaryOp, value: &Expr) -> Option<Op> {
        let (literal, register) = match op {
            BinaryOp::Add => (self.small_integer(value), self.variable_register(value)),
            BinaryOp::Subtract => {
                (self.small_integer(value).filter(|&number| number > 0).map(|number| -number), None)
            }
            _ => return None,
        };
        self.shortcut_for_sum(name, literal, register)
    }

    pub(super) fn is_copied_capture(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Variable(name) if matches!(self.access(name), Some(Access::Capture(_))))
    }

    pub(super) fn shortcut_for_sum(
        &self,
        name: &Name,
        literal: Option<i16>,
        register: Option<Register>,
    ) -> Option<Op> {
        match (self.access(name)?, literal, register) {
            (Access::Own(Place::Global(global)), Some(right), _) => {
                Some(Op::AddIntToGlobal { right, global })
            }
            (Access::Own(Place::Global(global)), _, Some(right)) => Some(Op::AddToGlobal { right, global }),
            (Access::CapturedCell(capture), Some(right), _) => {
                Some(Op::AddIntToCapturedCell { right, capture })
            }
            (Access::CapturedCell(capture), _, Some(right)) => Some(Op::AddToCapturedCell { right, capture }),
            _ => None,
        }
    }

    pub(super) fn store(&mut self, name: &Name, from: Register) {
        let op = match self.access(name) {
            Some(Access::Own(Place::Register(to))) => return self.copy(to, from, name.span),
            Some(Access::Own(Place::Cell(cell))) => Op::SetCell { cell, from },
            Some(Access::Own(Place::Global(global))) => {
                self.program.reassigned_globals.insert(global);
                Op::SetGlobal { from, global }
            }
            Some(Access::CapturedCell(capture)) => Op::SetCapturedCell { capture, from },
            other => unreachable!("`{}` is assigned through {other:?}", name.text),
        };
        self.emit(op, name.span);
    }
}
