//! Goes through the tree in the order of the text.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::Scopes;
use super::{Binding, Resolution, VariableId, VariableKind, errors, unused, with_stack};
use crate::el::builtin::{Builtin, ProcessEventName, StreamEventName};
use crate::el::syntax::ast::*;
use crate::el::syntax::habits;
use crate::source::Span;
use crate::source::diagnostic::{Diagnostic, MOST_SHOWN};

pub(super) struct Walker<'a> {
    known_globals: &'a FxHashMap<String, u32>,
    pub scopes: Scopes<'a>,
    context: Context,
    pub errors: Vec<Diagnostic>,
    /// Variables whose first value is a promise.
    promises: FxHashSet<VariableId>,
    /// Each `variable.then(f)`. It is an error if the variable turns out always to hold a promise.
    called_links: Vec<(VariableId, Diagnostic)>,
    /// For each imported file so far, its top-level variables, and whether each is exported.
    pub modules: Vec<FxHashMap<&'a str, (VariableId, bool)>>,
    tests: FxHashMap<&'a str, Span>,
}

/// What the innermost function allows.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    /// Nothing at the top level.
    pub role: Option<Role>,
    pub is_async: bool,
    pub in_loop: bool,
    /// Whether there is a loop outside the function, which `break` cannot reach.
    pub in_outer_loop: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Declaration,
    Value,
    SchedulingBlock,
}

impl<'a> Walker<'a> {
    pub fn new(known_globals: &'a FxHashMap<String, u32>) -> Self {
        Self {
            known_globals,
            scopes: Scopes::default(),
            context: Context::default(),
            errors: Vec::new(),
            promises: FxHashSet::default(),
            called_links: Vec::new(),
            modules: Vec::new(),
            tests: FxHashMap::default(),
        }
    }

    pub fn program(mut self, program: &'a Block) -> Result<Resolution, Vec<Diagnostic>> {
        for statement in program {
            let StatementKind::Module(_, body) = &statement.kind else { break };
            self.module(body);
        }
        self.block(&[], program);
        let resolution = self.scopes.resolution;
        for (id, error) in self.called_links {
            if self.promises.contains(&id) && !resolution.variable(id).reassigned {
                self.errors.push(error);
            }
        }
        self.errors.sort_by_key(|error| error.span.start);
        if self.errors.is_empty() { Ok(resolution) } else { Err(self.errors) }
    }

    pub fn block(&mut self, parameters: &'a [Name], body: &'a Block) {
        self.scopes.enter_block();
        for parameter in parameters {
            self.declare(parameter, VariableKind::Parameter);
        }
        for statement in body {
            match &statement.kind {
                StatementKind::Let(name, _) => self.declare(name, VariableKind::Let),
                StatementKind::Function(name, _) => self.declare(name, VariableKind::Function),
                StatementKind::Import(import) => self.import(import),
                _ => {}
            }
        }
        with_stack(|| body.iter().for_each(|statement| self.statement(statement)));
        self.scopes.leave_block();
    }

    fn function(&mut self, function: &'a Function, role: Role) {
        let outer = self.context;
        let in_outer_loop = outer.in_loop || outer.in_outer_loop;
        self.context =
            Context { role: Some(role), is_async: function.is_async, in_loop: false, in_outer_loop };
        self.scopes.enter_function(role == Role::Declaration);
        self.block(&function.parameters, &function.body);
        self.scopes.leave_function(function);
        if role != Role::SchedulingBlock {
            self.check_result(function);
        }
        self.context = outer;
    }

    /// For a function whose result someone gets.
    fn check_result(&mut self, function: &Function) {
        let warning = unused::lost_result(function, &self.scopes.resolution);
        self.scopes.resolution.warnings.extend(warning);
    }

    fn loop_body(&mut self, body: &'a Block) {
        let outer = std::mem::replace(&mut self.context.in_loop, true);
        self.block(&[], body);
        self.context.in_loop = outer;
    }

    fn statement(&mut self, statement: &'a Statement) {
        let top_level_word = match statement.kind {
            StatementKind::Import(_) => Some("import"),
            StatementKind::Test(..) => Some("test"),
            _ => statement.is_exported.then_some("export"),
        };
        if let Some(word) = top_level_word.filter(|_| !self.scopes.is_top_level()) {
            self.errors.push(errors::not_at_top_level(word, statement.span));
        }
        match &statement.kind {
            StatementKind::Import(_) | StatementKind::Module(..) => {}
            StatementKind::Test(name, body) => {
                if let Some(earlier) = self.tests.insert(&name.text, name.span) {
                    self.errors.push(errors::duplicate_test(name, earlier));
                }
                self.scopes.resolution.main_awaits = true;
                self.function(body, Role::SchedulingBlock);
                self.scopes.resolution.warnings.extend(unused::lost_comparisons(body));
            }
            StatementKind::ForEntries(names, subject, body) => {
                self.expr(subject);
                self.scopes.enter_block();
                names.iter().for_each(|name| self.declare(name, VariableKind::Loop));
                self.loop_body(body);
                self.scopes.leave_block();
            }
            StatementKind::Let(name, value) => {
                self.exprs(value);
                let Some(id) = self.scopes.find(&name.text) else { return };
                self.scopes.initialise(id);
                if value.as_ref().is_some_and(|value| self.is_promise(value, &[])) {
                    self.promises.insert(id);
                }
            }
            StatementKind::Function(_, function) => self.function(function, Role::Declaration),
            StatementKind::Assign(target, _, value) => {
                self.target(target);
                self.expr(value);
            }
            StatementKind::Log(values) => self.exprs(values),
            StatementKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.expr(condition);
                    self.block(&[], body);
                }
                otherwise.iter().for_each(|body| self.block(&[], body));
            }
            StatementKind::While(condition, body) => {
                self.expr(condition);
                self.loop_body(body);
            }
            StatementKind::For(name, sequence, body) => {
                match &**sequence {
                    Sequence::Range(from, to) => self.exprs([from, to]),
                    Sequence::List(list) => self.expr(list),
                }
                self.scopes.enter_block();
                self.declare(name, VariableKind::Loop);
                self.loop_body(body);
                self.scopes.leave_block();
            }
            StatementKind::Break => self.jump("break", statement.span),
            StatementKind::Continue => self.jump("continue", statement.span),
            StatementKind::Return(value) => {
                if self.context.role.is_none() {
                    self.errors.push(errors::return_at_top_level(statement.span));
                }
                self.exprs(value);
            }
            StatementKind::Try { body, catch, finally } => {
                self.block(&[], body);
                catch.iter().for_each(|catch| self.block(catch.name.as_slice(), &catch.body));
                finally.iter().for_each(|body| self.block(&[], body));
            }
            StatementKind::On { emitter, event, listener } => {
                let (owner, names): (_, &[_]) = match emitter {
                    Some(_) => ("a socket or a server", &StreamEventName::ALL.map(StreamEventName::name)),
                    None => ("the process", &ProcessEventName::ALL.map(ProcessEventName::name)),
                };
                let earlier_errors = self.errors.len();
                emitter.iter().for_each(|emitter| self.expr(emitter));
                // An unknown emitter, as in `on process.exit`, has no list of events to offer.
                if self.errors.len() == earlier_errors && !names.contains(&event.text.as_str()) {
                    self.errors.push(errors::unknown_event(owner, names, event));
                }
                self.function(listener, Role::SchedulingBlock);
            }
            StatementKind::Throw(value)
            | StatementKind::Busy(value)
            | StatementKind::Handle(_, value)
            | StatementKind::Expr(value) => self.expr(value),
        }
    }

    fn jump(&mut self, keyword: &str, span: Span) {
        if !self.context.in_loop {
            self.errors.push(errors::jump_outside_loop(keyword, span, self.context));
        }
    }

    fn target(&mut self, target: &'a Target) {
        match target {
            Target::Variable(name) => match self.look_up(name) {
                Some(Binding::Variable(id)) => {
                    self.errors.extend(
                        self.scopes.import_of(&name.text).map(|at| errors::assigned_import(name, at)),
                    );
                    let variable = &mut self.scopes.resolution.variables[id.index()];
                    variable.reassigned = true;
                    if variable.kind == VariableKind::Loop {
                        self.errors.push(errors::assigned_loop_variable(name, variable.declared_at));
                    }
                }
                Some(Binding::KnownGlobal) => {}
                Some(Binding::Builtin(_)) => {
                    self.errors
                        .push(self.out_of_scope(name).unwrap_or_else(|| errors::assigned_builtin(name)));
                }
                None => {
                    let unknown = || errors::assigned_unknown(name, self.similar_names());
                    self.errors.push(self.out_of_scope(name).unwrap_or_else(unknown));
                }
            },
            Target::Index(list, index) => self.exprs([list, index]),
            Target::Field(record, field) => {
                self.head(record, Some(field));
                self.field(field);
            }
        }
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &'a Expr) {
        with_stack(|| match &expr.kind {
            ExprKind::Nil | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Text(_) => {}
            ExprKind::Variable(_) => self.head(expr, None),
            ExprKind::List(items) | ExprKind::Template(items) | ExprKind::Logical(_, items) => {
                self.exprs(items)
            }
            ExprKind::Conditional(arms, otherwise) => {
                self.exprs(arms.iter().flat_map(|(condition, value)| [condition, value]));
                self.expr(otherwise);
            }
            ExprKind::Record(fields) => {
                for (name, value) in fields {
                    self.field(name);
                    self.expr(value);
                }
            }
            ExprKind::Function(function) => self.function(function, Role::Value),
            ExprKind::Unary(op, operand) => {
                match self.context.role {
                    _ if *op != UnaryOp::Await || self.context.is_async => {}
                    Some(role) => self.errors.push(errors::misplaced_await(expr.span, role)),
                    None => self.scopes.resolution.main_awaits = true,
                }
                self.expr(operand);
            }
            ExprKind::Binary(first, operations) => {
                self.expr(first);
                self.exprs(operations.iter().map(|operation| &operation.right));
            }
            ExprKind::Postfix(head, suffixes) => self.postfix(head, suffixes),
            ExprKind::Schedule(schedule) => {
                self.exprs(&schedule.arguments);
                self.function(&schedule.body, Role::SchedulingBlock);
                if schedule.form == Form::Then {
                    self.check_result(&schedule.body);
                }
                schedule.catch.iter().for_each(|catch| self.function(catch, Role::SchedulingBlock));
            }
        });
    }

    fn postfix(&mut self, head: &'a Expr, suffixes: &'a [Suffix]) {
        match suffixes.first().map(|suffix| &suffix.kind) {
            Some(SuffixKind::Field(field)) => self.head(head, Some(field)),
            _ => self.expr(head),
        }
        for (index, suffix) in suffixes.iter().enumerate() {
            match &suffix.kind {
                SuffixKind::Call(arguments) => {
                    self.check_call(head, &suffixes[..index], arguments.len(), suffix.span);
                    self.exprs(arguments);
                    if let (0, Some(Binding::Builtin(builtin))) = (index, self.binding_of(head)) {
                        let warning = unused::lost_answer(builtin, arguments, &self.scopes.resolution);
                        self.scopes.resolution.warnings.extend(warning);
                    }
                }
                SuffixKind::Index(index) => self.expr(index),
                SuffixKind::Field(name) => self.field(name),
                SuffixKind::Link(_, function) => {
                    self.function(function, Role::SchedulingBlock);
                    self.check_result(function);
                }
            }
        }
    }

    /// An expression and the field taken from it, which tells `process.nextTick` from `process.exit`.
    fn head(&mut self, head: &'a Expr, field: Option<&Name>) {
        let ExprKind::Variable(name) = &head.kind else { return self.expr(head) };
        if self.look_up(name).is_none() {
            let unknown = || errors::unknown_name(name, field, self.similar_names());
            self.errors.push(self.out_of_scope(name).unwrap_or_else(unknown));
        }
    }

    /// Checks a call of `head` with `suffixes` applied.
    fn check_call(&mut self, head: &Expr, suffixes: &[Suffix], arguments: usize, span: Span) {
        match (self.binding_of(head), suffixes) {
            (Some(Binding::Builtin(builtin)), []) if !builtin.arity().contains(&arguments) => {
                self.errors.push(errors::wrong_argument_count(builtin, arguments, head.span.to(span)));
            }
            // A record may have a function called `then`, so only a sure promise makes this an error.
            (binding, [receiver @ .., Suffix { kind: SuffixKind::Field(field), .. }]) => {
                let Some(error) = habits::called_link(&field.text, field.span) else { return };
                match binding {
                    Some(Binding::Variable(id)) if receiver.is_empty() => self.called_links.push((id, error)),
                    _ if self.is_promise(head, receiver) => self.errors.push(error),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// Whether `head` with `suffixes` applied is a promise on the face of it.
    fn is_promise(&self, head: &Expr, suffixes: &[Suffix]) -> bool {
        match (&head.kind, suffixes) {
            (_, [.., Suffix { kind: SuffixKind::Link(..), .. }]) => true,
            (_, [Suffix { kind: SuffixKind::Call(_), .. }]) => {
                matches!(self.binding_of(head), Some(Binding::Builtin(builtin)) if builtin.gives_a_promise())
            }
            (ExprKind::Schedule(schedule), []) => schedule.form == Form::Then,
            (ExprKind::Postfix(head, suffixes), []) => self.is_promise(head, suffixes),
            _ => false,
        }
    }

    fn binding_of(&self, expr: &Expr) -> Option<Binding> {
        let ExprKind::Variable(name) = &expr.kind else { return None };
        self.scopes.resolution.bindings.get(&name.span.start).copied()
    }

    fn field(&mut self, name: &Name) {
        if name.text == "__proto__" {
            self.errors.push(errors::prototype_field(name.span));
        }
    }

    fn declare(&mut self, name: &'a Name, kind: VariableKind) {
        if let Err(earlier) = self.scopes.declare(name, kind) {
            self.errors.push(errors::duplicate(name, kind, earlier));
        }
    }

    /// Binds a use of a name.
    fn look_up(&mut self, name: &Name) -> Option<Binding> {
        let binding = if let Some(id) = self.scopes.find(&name.text) {
            if self.scopes.is_premature(id) {
                self.errors
                    .push(errors::used_before_let(name, self.scopes.resolution.variable(id).declared_at));
            }
            self.scopes.capture(id);
            Binding::Variable(id)
        } else if self.known_globals.contains_key(&name.text) {
            Binding::KnownGlobal
        } else {
            Binding::Builtin(Builtin::named(&name.text)?)
        };
        self.scopes.bind(name, binding);
        Some(binding)
    }

    /// A search for the cause of every error would take quadratic time, so only these get one.
    pub fn next_error_is_shown(&self) -> bool {
        self.errors.len() < MOST_SHOWN
    }

    /// The error for an unknown name, if a block that has ended or another file declared it.
    fn out_of_scope(&self, name: &Name) -> Option<Diagnostic> {
        if !self.next_error_is_shown() {
            return None;
        }
        let mut namesakes =
            self.scopes.resolution.variables().iter().filter(|variable| variable.name == name.text);
        match namesakes.clone().rfind(|variable| variable.module == self.scopes.module) {
            Some(ended) => Some(errors::out_of_scope(name, ended.declared_at)),
            None => namesakes
                .rfind(|other| other.top_level)
                .map(|other| errors::not_imported(name, other.declared_at)),
        }
    }

    /// The program's names that an unknown one may be a misspelling of.
    fn similar_names(&self) -> Vec<&str> {
        if !self.next_error_is_shown() {
            return Vec::new();
        }
        self.scopes.visible_names().chain(self.known_globals.keys().map(String::as_str)).collect()
    }
}
