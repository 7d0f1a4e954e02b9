//! Checks bytecode once, so that the VM can read registers, jump and follow captures with no check of its own.
//!
//! Each register and jump stays within its function, the two registers that link frames are never written, and
//! a register that the VM takes for a cell, a block, a coroutine or a way back from `finally` holds one on every
//! path to that use.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::operands::Operands;
use super::{Constant, FEW_FIELDS, FIRST_PARAMETER, Op, Program, Register, SPARE_REGISTERS, prelude};

/// The only kind of program that a VM takes.
#[derive(Debug, Clone)]
pub(crate) struct Verified(Arc<Program>);

impl Deref for Verified {
    type Target = Program;

    #[inline(always)]
    fn deref(&self) -> &Program {
        &self.0
    }
}

impl Verified {
    /// # Panics
    ///
    /// If the compiler has made a mistake. So does [`Self::extend`].
    pub fn new(program: Program) -> Self {
        let start = if program.plain { Program::plain() } else { Program::default() };
        assert!(program.code.starts_with(&start.code), "the prelude has changed");
        insist(verify(&program, 0, 0));
        Self(Arc::new(program))
    }

    /// `add` may only add functions and constants.
    pub fn extend<T>(&mut self, add: impl FnOnce(&mut Program) -> T) -> T {
        let (functions, constants) = (self.functions.len(), self.constants.len());
        let result = add(Arc::make_mut(&mut self.0));
        insist(verify(&self.0, functions, constants));
        result
    }
}

/// The instruction, and what is wrong with it.
type Fault = (u32, &'static str);

fn insist(result: Result<(), Fault>) {
    result.unwrap_or_else(|(at, fault)| panic!("instruction {at} {fault}"));
}

fn require(holds: bool, at: u32, fault: &'static str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err((at, fault)) }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Cell,
    Closure,
    /// In the register of a coroutine, `Await` replaces it unseen.
    Nil,
    /// Where to go on after the `finally` block that starts there.
    Link(u32),
}

/// A register that is not listed may hold anything.
type Types = Rc<BTreeMap<Register, Type>>;
/// For each function, which of its captures are cells.
type Captures = FxHashMap<u32, Vec<bool>>;

fn verify(program: &Program, first_function: usize, first_constant: usize) -> Result<(), Fault> {
    let functions = &program.functions[first_function..];
    let start = functions.first().map_or(program.code.len() as u32, |function| function.entry);
    require(start >= prelude::LENGTH && program.handlers.len() == program.code.len(), start, "is misplaced")?;
    let of_constants = program.constants[first_constant..].iter().filter_map(|constant| match constant {
        Constant::Function(entry) => Some(*entry),
        _ => None,
    });
    let of_code = program.code[start as usize..].iter().filter_map(|op| match op {
        Op::Function { entry, .. } | Op::CallDirect { entry, .. } => Some(*entry),
        _ => None,
    });
    let main = (!functions.is_empty()).then_some(program.main);
    let mut captures: Captures =
        of_constants.chain(of_code).chain(main).map(|entry| (entry, Vec::new())).collect();
    // A function is laid out before the one that makes its closures.
    let mut end = program.code.len() as u32;
    for entry in functions.iter().rev().map(|function| function.entry) {
        // Otherwise only dead code makes it.
        if let Some(own) = captures.remove(&entry) {
            Function::new(program, entry, end, own)?.follow_all_paths(&mut captures)?;
        }
        end = entry;
    }
    captures.into_keys().next().map_or(Ok(()), |entry| Err((entry, "starts no function")))
}

struct Function<'a> {
    program: &'a Program,
    entry: u32,
    end: u32,
    captures: Vec<bool>,
    /// The registers whose type matters to some instruction.
    typed: FxHashSet<Register>,
    /// Where paths meet.
    targets: FxHashMap<u32, Option<Types>>,
    /// By the start of a `finally` block, the places that it comes back to.
    returns: FxHashMap<u32, Vec<u32>>,
    pending: Vec<u32>,
}

impl<'a> Function<'a> {
    /// Makes the checks that do not depend on the path.
    fn new(program: &'a Program, entry: u32, end: u32, captures: Vec<bool>) -> Result<Self, Fault> {
        let Some(&Op::Header { parameters, registers }) =
            program.code.get(entry as usize).filter(|_| entry < end)
        else {
            return Err((entry, "starts no function"));
        };
        let limit = usize::from(registers) + SPARE_REGISTERS;
        let fits = registers <= program.max_registers && usize::from(parameters) + 2 <= limit;
        require(fits, entry, "needs too many registers")?;
        let (typed, targets, returns, pending) = Default::default();
        let mut own = Self { program, entry, end, captures, typed, targets, returns, pending };
        for at in entry + 1..end {
            let op = program.code[at as usize];
            let operands = Operands::of(op).ok_or((at, "does not belong in a function"))?;
            let handler = program.handlers[at as usize];
            let caught = handler.map(|handler| usize::from(handler.register));
            let top = caught.map_or(0, |caught| caught + 2).max(operands.register_count);
            require(top <= limit, at, "reaches past its frame")?;
            let lowest = operands.written.map(usize::from).into_iter().chain(caught).min();
            require(
                lowest.is_none_or(|lowest| lowest >= usize::from(FIRST_PARAMETER)),
                at,
                "overwrites its frame's link",
            )?;
            let has_capture = |(index, is_cell): (u16, bool)| {
                own.captures.get(usize::from(index)).is_some_and(|&cell| cell || !is_cell)
            };
            require(operands.capture.is_none_or(has_capture), at, "uses a capture that it lacks")?;
            own.typed.extend(operands.needs.iter().flatten().map(|&(register, _)| register));
            let target = operands.offset.map(|offset| (at + 1).wrapping_add_signed(offset));
            own.targets.extend(
                target.into_iter().chain(handler.map(|handler| handler.target)).map(|target| (target, None)),
            );
            if let (Op::EnterFinally { link, .. }, Some(start)) = (op, target) {
                own.typed.insert(link);
                own.targets.insert(at + 1, None);
                own.returns.entry(start).or_default().push(at + 1);
            }
        }
        Ok(own)
    }

    fn follow_all_paths(mut self, captures: &mut Captures) -> Result<(), Fault> {
        self.arrive(self.entry + 1, &Types::default());
        while let Some(start) = self.pending.pop() {
            let (mut at, mut types) = (start, self.targets[&start].clone().unwrap_or_default());
            while let Some(next) = self.step(at, &mut types, captures)? {
                if self.targets.contains_key(&next) {
                    self.arrive(next, &types);
                    break;
                }
                at = next;
            }
        }
        Ok(())
    }

    /// Keeps of what is known at a target only what also holds on this path.
    fn arrive(&mut self, target: u32, types: &Types) {
        let holds = |(register, kind): (&Register, &Type)| types.get(register) == Some(kind);
        match self.targets.entry(target).or_default() {
            Some(known) if Rc::ptr_eq(known, types) || known.iter().all(holds) => return,
            Some(known) => Rc::make_mut(known).retain(|register, kind| holds((register, kind))),
            unknown => *unknown = Some(Rc::clone(types)),
        }
        self.pending.push(target);
    }

    /// Gives the next instruction, if this one can fall through.
    fn step(&mut self, at: u32, types: &mut Types, captures: &mut Captures) -> Result<Option<u32>, Fault> {
        require(self.entry < at && at < self.end, at, "lies outside its function")?;
        let op = self.program.code[at as usize];
        let operands = Operands::of(op)
            .filter(|_| !matches!(op, Op::Capture { .. } | Op::Field { .. }))
            .ok_or((at, "cannot be run"))?;
        for &(register, allowed) in operands.needs.iter().flatten() {
            require(
                types.get(&register).is_some_and(|kind| allowed.contains(kind)),
                at,
                "may get the wrong kind of value",
            )?;
        }
        let next = match op {
            Op::Closure { entry, .. } => self.close_over(at, entry, types, captures)?,
            Op::Record { count, .. } => self.after_fields(at, count)?,
            _ => at + 1,
        };
        let target = operands.offset.map(|offset| (at + 1).wrapping_add_signed(offset));
        if let Some(register) = operands.written {
            forget(
                types,
                register,
                if operands.writes_all_above { Register::MAX } else { register + operands.also_written },
            );
        }
        if let Some(handler) = self.program.handlers[at as usize] {
            let mut left = Rc::clone(types);
            forget(&mut left, handler.register, handler.register + 1);
            self.arrive(handler.target, &left);
        }
        let made = match op {
            Op::NewCell { to, .. } => Some((to, Type::Cell)),
            Op::LoadNil { to } => Some((to, Type::Nil)),
            Op::Closure { to, .. } | Op::Function { to, .. } => Some((to, Type::Closure)),
            Op::LoadConstant { to, constant } => {
                matches!(self.program.constants.get(constant as usize), Some(Constant::Function(_)))
                    .then_some((to, Type::Closure))
            }
            Op::EnterFinally { link, .. } => target.map(|start| (link, Type::Link(start))),
            _ => None,
        };
        if let Some((register, kind)) =
            made.filter(|(register, kind)| *kind == Type::Cell || self.typed.contains(register))
        {
            Rc::make_mut(types).insert(register, kind);
        }
        if let Op::LeaveFinally { link } = op {
            let Some(&Type::Link(start)) = types.get(&link) else { return Err((at, "may have no way back")) };
            self.returns[&start].clone().into_iter().for_each(|place| self.arrive(place, types));
        }
        target.into_iter().for_each(|target| self.arrive(target, types));
        Ok(operands.falls_through.then_some(next))
    }

    fn after_fields(&self, at: u32, count: u16) -> Result<u32, Fault> {
        let is_field = |op: &Op| matches!(*op, Op::Field { field, .. } if usize::from(field) < self.program.fields.len());
        let fields = self.program.code[at as usize + 1..self.end as usize].get(..count.into());
        let is_whole = fields.is_some_and(|fields| fields.len() <= FEW_FIELDS && fields.iter().all(is_field));
        require(is_whole, at, "makes a malformed record").map(|()| at + 1 + u32::from(count))
    }

    /// Notes what a closure captures, and gives the instruction after its captures.
    fn close_over(&self, at: u32, entry: u32, types: &Types, captures: &mut Captures) -> Result<u32, Fault> {
        let rest = &self.program.code[at as usize + 1..self.end as usize];
        let Some(&Op::Capture { count: count @ 1.., .. }) = rest.first() else {
            return Err((at, "captures nothing"));
        };
        let is_cell = |op: &Op| match *op {
            Op::Capture { outer: true, index, .. } => Some(self.captures[usize::from(index)]),
            Op::Capture { index, .. } => Some(types.get(&index) == Some(&Type::Cell)),
            _ => None,
        };
        let cells =
            rest.get(..count.into()).and_then(|all| all.iter().map(is_cell).collect::<Option<Vec<bool>>>());
        let cells = cells.filter(|_| entry < self.entry).ok_or((at, "makes a malformed closure"))?;
        let known = captures.entry(entry).or_insert_with(|| cells.clone());
        *known = known.iter().zip(cells).map(|(&before, now)| before && now).collect();
        Ok(at + 1 + u32::from(count))
    }
}

fn forget(types: &mut Types, first: Register, last: Register) {
    while let Some((&register, _)) = types.range(first..=last).next() {
        Rc::make_mut(types).remove(&register);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::el::compile::{Unit, compile};
    use crate::source::script::Script;

    /// Changes the first instruction that `spoil` has a replacement for.
    #[track_caller]
    fn check(text: &str, spoil: impl Fn(Op) -> Option<Op>, fault: &str) {
        let mut program = Program::default();
        compile(&mut program, &Script::new("test.el", text), 0, Unit::Whole).unwrap();
        assert_eq!(verify(&program, 0, 0), Ok(()));
        let code = &mut program.code[prelude::LENGTH as usize..];
        let (place, spoilt) =
            code.iter().enumerate().find_map(|(place, &op)| Some((place, spoil(op)?))).unwrap();
        code[place] = spoilt;
        assert_eq!(verify(&program, 0, 0).map_err(|(_, fault)| fault), Err(fault));
    }

    macro_rules! replacing {
        ($pattern:pat => $op:expr) => {
            |op| if let $pattern = op { Some($op) } else { None }
        };
    }

    #[test]
    fn registers_and_jumps_stay_within_their_function() {
        check("log 1", replacing!(Op::LoadInt { .. } => Op::LoadNil { to: 900 }), "reaches past its frame");
        check(
            "log 1",
            replacing!(Op::LoadInt { .. } => Op::LoadNil { to: 1 }),
            "overwrites its frame's link",
        );
        check(
            "log 1",
            replacing!(Op::LoadInt { .. } => Op::Jump { offset: -9 }),
            "lies outside its function",
        );
        check("log 1", replacing!(Op::ReturnNil => Op::Nop), "lies outside its function");
        let longer = replacing!(Op::Record { to, count } => Op::Record { to, count: count + 1 });
        check("log {a: 1}", longer, "makes a malformed record");
        check("log 1", replacing!(Op::ReturnNil => Op::NextJob), "does not belong in a function");
        let direct =
            replacing!(Op::CallDirect { frame, entry } => Op::CallDirect { frame, entry: entry + 1 });
        check("fn f() { }\nf()", direct, "starts no function");
    }

    #[test]
    fn a_way_out_through_finally_does_not_lead_back_in() {
        for leave in ["return", "break", "continue"] {
            let body =
                format!("let a = 0; try {{ if b {{ {leave} }} }} catch {{ }}; a = 1; tick {{ log a }}");
            let text = format!("fn f(b) {{ while b {{ try {{ {body} }} finally {{ }} }} }}");
            let mut program = Program::default();
            compile(&mut program, &Script::new("test.el", &text), 0, Unit::Whole).unwrap();
            assert_eq!(verify(&program, 0, 0), Ok(()), "{leave}");
        }
    }

    #[test]
    fn a_value_is_of_the_kind_that_its_use_takes_for_granted() {
        let (shared, wrong) = ("fn f() { let a = 0; tick { a = 1 } }", "may get the wrong kind of value");
        check(shared, replacing!(Op::NewCell { to, .. } => Op::LoadNil { to }), wrong);
        check("tick { }", replacing!(Op::LoadConstant { to, .. } => Op::LoadInt { to, value: 1 }), wrong);
        check(
            "async fn f() { await 1 }",
            replacing!(Op::LoadNil { to } => Op::NewList { to, capacity: 0 }),
            wrong,
        );
        let by_value = replacing!(Op::GetCapture { to, capture } => Op::GetCapturedCell { to, capture });
        check("fn f(a) { tick { log a } }", by_value, "uses a capture that it lacks");
        let direct = replacing!(Op::EnterFinally { offset, .. } => Op::Jump { offset });
        check("try { log 1 } finally { }", direct, "may have no way back");
    }
}
