//! Works out the type of every expression, ignoring the order in which statements run.
//!
//! Types start empty and only widen, in rounds over the whole program, until a round changes nothing.

use std::ptr;

use rustc_hash::FxHashMap;

use super::types::Type;
use super::{builtins, with_stack};
use crate::el::builtin::{Builtin, ProcessEventName};
use crate::el::resolve::{Binding, Resolution, VariableId};
use crate::el::syntax::ast::*;
use crate::source::Span;

/// Each round carries a type at least one step. Giving up after a few keeps the time linear.
const MOST_ROUNDS: usize = 16;

#[derive(Default)]
pub(super) struct Facts<'a> {
    variables: Vec<Type>,
    expressions: FxHashMap<*const Expr, Type>,
    left_operands: FxHashMap<*const Operation, Type>,
    receivers: FxHashMap<*const Suffix, Type>,
    /// Every declaration and use of a name, with its offset, sorted.
    mentions: Vec<(&'a str, u32)>,
}

impl Facts<'_> {
    pub fn of(&self, expr: &Expr) -> Type {
        self.expressions[&ptr::from_ref(expr)]
    }

    pub fn left_of(&self, operation: &Operation) -> Type {
        self.left_operands[&ptr::from_ref(operation)]
    }

    pub fn receiver_of(&self, suffix: &Suffix) -> Type {
        self.receivers[&ptr::from_ref(suffix)]
    }

    pub fn of_binding(&self, binding: Binding) -> Type {
        match binding {
            Binding::Variable(id) => self.variables[id.index()],
            Binding::Builtin(_) => Type::FUNCTION,
            Binding::KnownGlobal => Type::ANY,
        }
    }

    pub fn is_mentioned(&self, name: &str, within: Span) -> bool {
        let next = self.mentions.partition_point(|&mention| mention < (name, within.start));
        self.mentions.get(next).is_some_and(|&mention| mention < (name, within.end))
    }
}

pub(super) fn facts<'a>(program: &'a Block, resolution: &'a Resolution) -> Facts<'a> {
    let count = resolution.variables().len();
    let mut inference = Inference {
        resolution,
        facts: Facts { variables: vec![Type::NEVER; count], ..Facts::default() },
        declared: vec![None; count],
        results: vec![Type::NEVER; count],
        stored_items: Type::NEVER,
        stored_in_deferreds: Type::NEVER,
        returned: Type::NEVER,
        has_widened: false,
    };
    if !(0..MOST_ROUNDS).any(|_| inference.is_settled_by_round(program)) {
        inference.assume_nothing();
        inference.is_settled_by_round(program);
    }
    inference.facts.mentions.sort_unstable();
    inference.facts
}

struct Inference<'a> {
    resolution: &'a Resolution,
    facts: Facts<'a>,
    /// By variable: the function that `fn name` gave it for good, and what that returns.
    declared: Vec<Option<&'a Function>>,
    results: Vec<Type>,
    /// What is put into any list after it is made. Lists have aliases, so this is one type for all.
    stored_items: Type,
    /// Likewise for the three fields of a deferred.
    stored_in_deferreds: Type,
    /// By the function being walked, so far.
    returned: Type,
    has_widened: bool,
}

fn widen(known: &mut Type, by: Type) -> bool {
    let before = *known;
    *known = before | by;
    *known != before
}

impl<'a> Inference<'a> {
    fn is_settled_by_round(&mut self, program: &'a Block) -> bool {
        self.has_widened = false;
        self.facts.mentions.clear();
        self.block(program);
        !self.has_widened
    }

    fn assume_nothing(&mut self) {
        self.facts.variables.fill(Type::ANY);
        self.results.fill(Type::ANY);
        self.stored_items = Type::ANY;
        self.stored_in_deferreds = Type::ANY;
    }

    fn assign(&mut self, name: &'a Name, value: Type) {
        self.facts.mentions.push((&name.text, name.span.start));
        self.widen_variable(name, value);
    }

    fn widen_variable(&mut self, name: &Name, value: Type) {
        if let Binding::Variable(id) = self.resolution.binding(name) {
            self.has_widened |= widen(&mut self.facts.variables[id.index()], value);
        }
    }

    fn store_item(&mut self, value: Type) {
        self.has_widened |= widen(&mut self.stored_items, value);
    }

    fn items_of(&self, list: Type) -> Type {
        list.first_items() | self.stored_items
    }

    /// The function that a name is sure to stand for.
    fn declared_as(&self, name: &Name) -> Option<(VariableId, &'a Function)> {
        let Binding::Variable(id) = self.resolution.binding(name) else { return None };
        Some((id, self.declared[id.index()]?))
    }

    fn block(&mut self, block: &'a Block) {
        for statement in block {
            if let StatementKind::Function(name, function) = &statement.kind
                && let Binding::Variable(id) = self.resolution.binding(name)
            {
                self.assign(name, Type::FUNCTION);
                self.declared[id.index()] = (!self.resolution.variable(id).reassigned).then_some(function);
            }
        }
        with_stack(|| block.iter().for_each(|statement| self.statement(statement)));
    }

    /// Gives the type of its result.
    fn function(&mut self, function: &'a Function, parameters: Type) -> Type {
        function.parameters.iter().for_each(|parameter| self.assign(parameter, parameters));
        let outer = std::mem::replace(&mut self.returned, Type::NIL.when(!always_leaves(&function.body)));
        self.block(&function.body);
        let returned = std::mem::replace(&mut self.returned, outer);
        if function.is_async { Type::PROMISE } else { returned }
    }

    fn statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::Let(name, value) => {
                let value = self.optional(value);
                self.assign(name, value);
            }
            StatementKind::Function(name, function) => {
                let declared = self.declared_as(name);
                let result = self.function(function, Type::ANY.when(declared.is_none()));
                if let Some((id, _)) = declared {
                    self.has_widened |= widen(&mut self.results[id.index()], result);
                }
            }
            StatementKind::Assign(target, op, value) => self.assignment(target, *op, value),
            StatementKind::Log(values) => _ = self.each(values),
            StatementKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.expr(condition);
                    self.block(body);
                }
                otherwise.iter().for_each(|body| self.block(body));
            }
            StatementKind::While(condition, body) => {
                self.expr(condition);
                self.block(body);
            }
            StatementKind::For(name, sequence, body) => {
                let item = self.item_of_sequence(sequence);
                self.assign(name, item);
                self.block(body);
            }
            StatementKind::ForEntries(names, subject, body) => {
                self.expr(subject);
                names.iter().for_each(|name| self.assign(name, Type::ANY));
                self.block(body);
            }
            StatementKind::Module(_, body) => self.block(body),
            StatementKind::Test(_, body) => _ = self.function(body, Type::NEVER),
            StatementKind::Break | StatementKind::Continue | StatementKind::Import(_) => {}
            StatementKind::Return(value) => self.returned = self.optional(value) | self.returned,
            StatementKind::Try { body, catch, finally } => {
                self.block(body);
                if let Some(catch) = catch {
                    catch.name.iter().for_each(|name| self.assign(name, Type::ANY));
                    self.block(&catch.body);
                }
                finally.iter().for_each(|body| self.block(body));
            }
            StatementKind::On { emitter, event, listener } => {
                self.optional(emitter);
                let received = match ProcessEventName::named(&event.text) {
                    Some(ProcessEventName::BeforeExit | ProcessEventName::Exit) if emitter.is_none() => {
                        Type::NUMBER
                    }
                    _ => Type::ANY,
                };
                self.function(listener, received);
            }
            StatementKind::Throw(value)
            | StatementKind::Busy(value)
            | StatementKind::Handle(_, value)
            | StatementKind::Expr(value) => _ = self.expr(value),
        }
    }

    fn item_of_sequence(&mut self, sequence: &'a Sequence) -> Type {
        match sequence {
            Sequence::Range(from, to) => {
                self.each([from, to]);
                Type::NUMBER
            }
            Sequence::List(list) => {
                let items = self.expr(list);
                // Nothing can reach a list that is written in the loop's head.
                if matches!(list.kind, ExprKind::List(_)) {
                    items.first_items()
                } else {
                    self.items_of(items)
                }
            }
        }
    }

    fn assignment(&mut self, target: &'a Target, op: Option<BinaryOp>, value: &'a Expr) {
        let value = self.expr(value);
        let updated = |old| op.map_or(value, |op| result_of(op, old, value));
        let may_change_deferred = match target {
            Target::Variable(name) => {
                self.assign(name, updated(self.facts.of_binding(self.resolution.binding(name))));
                false
            }
            Target::Index(object, index) => {
                self.expr(object);
                self.store_item(updated(Type::ANY));
                self.expr(index).may_be(Type::STRING)
            }
            Target::Field(object, name) => {
                self.expr(object).may_be(Type::DEFERRED) && field_of_deferred(&name.text).is_some()
            }
        };
        self.has_widened |= widen(&mut self.stored_in_deferreds, Type::ANY.when(may_change_deferred));
    }

    fn optional(&mut self, expr: &'a Option<Expr>) -> Type {
        expr.as_ref().map_or(Type::NIL, |expr| self.expr(expr))
    }

    /// Gives the union of their types.
    fn each(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Type {
        exprs.into_iter().fold(Type::NEVER, |all, expr| all | self.expr(expr))
    }

    fn expr(&mut self, expr: &'a Expr) -> Type {
        let found = with_stack(|| self.expr_kind(&expr.kind));
        self.facts.expressions.insert(expr, found);
        found
    }

    fn expr_kind(&mut self, kind: &'a ExprKind) -> Type {
        match kind {
            ExprKind::Nil => Type::NIL,
            ExprKind::Bool(_) => Type::BOOLEAN,
            ExprKind::Number(_) => Type::NUMBER,
            ExprKind::Text(_) => Type::STRING,
            ExprKind::Template(parts) => {
                self.each(parts);
                Type::STRING
            }
            ExprKind::Conditional(arms, otherwise) => {
                self.each(arms.iter().map(|(condition, _)| condition));
                self.each(arms.iter().map(|(_, value)| value).chain([&**otherwise]))
            }
            ExprKind::Variable(name) => {
                self.let_escape(name);
                self.read(name)
            }
            ExprKind::List(items) => Type::list_of(self.each(items)),
            ExprKind::Record(fields) => {
                self.each(fields.iter().map(|(_, value)| value));
                Type::RECORD
            }
            ExprKind::Function(function) => {
                self.function(function, Type::ANY);
                Type::FUNCTION
            }
            ExprKind::Unary(op, operand) => {
                self.expr(operand);
                match op {
                    UnaryOp::Negate => Type::NUMBER,
                    UnaryOp::Not => Type::BOOLEAN,
                    UnaryOp::Await => Type::ANY,
                }
            }
            ExprKind::Binary(first, operations) => {
                let first = self.expr(first);
                operations.iter().fold(first, |left, operation| {
                    self.facts.left_operands.insert(operation, left);
                    result_of(operation.op, left, self.expr(&operation.right))
                })
            }
            ExprKind::Logical(_, operands) => self.each(operands),
            ExprKind::Postfix(head, suffixes) => self.postfix(head, suffixes),
            ExprKind::Schedule(schedule) => {
                self.each(&schedule.arguments);
                let (received, given) = match schedule.form {
                    Form::Tick => (Type::NIL, Type::NIL),
                    Form::Then => (Type::NIL, Type::PROMISE),
                    Form::Immediate => (Type::NIL, Type::IMMEDIATE),
                    Form::Timeout | Form::Interval => (Type::NIL, Type::TIMER),
                    Form::Read => (Type::STRING, Type::NIL),
                    Form::Write => (Type::NIL, Type::NIL | Type::BOOLEAN),
                    Form::Append | Form::Remove => (Type::NIL, Type::NIL),
                    Form::Stat => (Type::RECORD, Type::NIL),
                    Form::Listen | Form::Connect => (Type::STREAM, Type::STREAM),
                    Form::Work => (Type::ANY, Type::NIL),
                };
                self.function(&schedule.body, received);
                let thrown = if schedule.form == Form::Work { Type::ANY } else { Type::ERROR };
                schedule.catch.iter().for_each(|catch| _ = self.function(catch, thrown));
                given
            }
        }
    }

    fn read(&mut self, name: &'a Name) -> Type {
        let binding = self.resolution.binding(name);
        // What is imported under an alias has its own name in JavaScript.
        let text =
            if let Binding::Variable(id) = binding { &self.resolution.variable(id).name } else { &name.text };
        self.facts.mentions.push((text, name.span.start));
        self.facts.of_binding(binding)
    }

    /// A function that is used as a value may be called from anywhere, with anything.
    fn let_escape(&mut self, name: &Name) {
        if let Some((_, function)) = self.declared_as(name) {
            function.parameters.iter().for_each(|parameter| self.widen_variable(parameter, Type::ANY));
        } else if let Binding::Builtin(builtin) = self.resolution.binding(name) {
            self.note_changes(builtin, |_| Type::ANY);
        }
    }

    /// What a call of a built-in may do to a list or a deferred.
    fn note_changes(&mut self, builtin: Builtin, argument: impl Fn(usize) -> Type) {
        match builtin {
            Builtin::Push => self.store_item(argument(1)),
            Builtin::Insert => self.store_item(argument(2)),
            Builtin::Delete => self.has_widened |= widen(&mut self.stored_in_deferreds, Type::NIL),
            _ => {}
        }
    }

    fn postfix(&mut self, head: &'a Expr, suffixes: &'a [Suffix]) -> Type {
        let (start, rest) = match (&head.kind, suffixes) {
            (
                ExprKind::Variable(name),
                [call @ Suffix { kind: SuffixKind::Call(arguments), .. }, rest @ ..],
            ) => {
                let callee = self.read(name);
                self.facts.receivers.insert(call, callee);
                (self.direct_call(name, arguments), rest)
            }
            _ => (self.expr(head), suffixes),
        };
        rest.iter().fold(start, |receiver, suffix| {
            self.facts.receivers.insert(suffix, receiver);
            self.suffix(receiver, &suffix.kind)
        })
    }

    fn direct_call(&mut self, callee: &Name, arguments: &'a [Expr]) -> Type {
        let arguments: Vec<_> = arguments.iter().map(|argument| self.expr(argument)).collect();
        let argument = |index| arguments.get(index).copied().unwrap_or(Type::NIL);
        if let Binding::Builtin(builtin) = self.resolution.binding(callee) {
            self.note_changes(builtin, argument);
            return builtins::result_of(builtin, argument(0), self.items_of(argument(0)));
        }
        let Some((id, function)) = self.declared_as(callee) else { return Type::ANY };
        for (index, parameter) in function.parameters.iter().enumerate() {
            self.widen_variable(parameter, argument(index));
        }
        self.results[id.index()]
    }

    fn suffix(&mut self, receiver: Type, suffix: &'a SuffixKind) -> Type {
        match suffix {
            SuffixKind::Call(arguments) => {
                self.each(arguments);
                Type::ANY
            }
            SuffixKind::Index(index) => {
                self.expr(index);
                if receiver.is(Type::LIST) { self.items_of(receiver) | Type::NIL } else { Type::ANY }
            }
            SuffixKind::Field(name) => match field_of_deferred(&name.text) {
                Some(field) if receiver.is(Type::DEFERRED) => field | self.stored_in_deferreds,
                _ => Type::ANY,
            },
            SuffixKind::Link(_, function) => {
                self.function(function, Type::ANY);
                Type::PROMISE
            }
        }
    }
}

fn result_of(op: BinaryOp, left: Type, right: Type) -> Type {
    use BinaryOp::*;
    match op {
        Add => {
            Type::NUMBER.when(left.may_be(Type::NUMBER) && right.may_be(Type::NUMBER))
                | Type::STRING.when((left | right).may_be(Type::STRING))
        }
        Subtract | Multiply | Divide | Remainder => Type::NUMBER,
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => Type::BOOLEAN,
    }
}

fn field_of_deferred(name: &str) -> Option<Type> {
    match name {
        "promise" => Some(Type::PROMISE),
        "resolve" | "reject" => Some(Type::FUNCTION),
        _ => None,
    }
}

/// Whether a function's body cannot end without a `return` or a `throw`.
fn always_leaves(block: &Block) -> bool {
    with_stack(|| match block.last().map(|statement| &statement.kind) {
        Some(StatementKind::Return(_) | StatementKind::Throw(_)) => true,
        Some(StatementKind::If { arms, otherwise: Some(otherwise) }) => {
            always_leaves(otherwise) && arms.iter().all(|(_, body)| always_leaves(body))
        }
        _ => false,
    })
}
