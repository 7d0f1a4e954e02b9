//! Passes each value that an async function waits for, or returns, through a call that names the place.
//!
//! QuickJS cannot tell what a promise job will resume. The calls give their value back untouched, unless
//! `lib/loop/awaits.js` has been asked to watch them.

use oxc_ast::ast::{
    ArrowFunctionExpression, AssignmentExpression, AwaitExpression, CatchClause, Expression, ForOfStatement,
    Function, LabeledStatement, MethodDefinition, ObjectProperty, Program, PropertyDefinition,
    ReturnStatement, TryStatement, VariableDeclarator, YieldExpression,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span as Range};
use oxc_syntax::scope::ScopeFlags;

use super::edits::Edits;
use super::{delegation, for_await};

/// Declares what the calls go to, where no program can list it.
pub(in crate::js) const DECLARATION: &str =
    "const $evloop$ = { wait: (value) => value, give: (value) => value, resume() {} }; $evloop$";
const MOST_CHARACTERS_QUOTED: usize = 40;

/// By the offset of each `await`, words for the job that follows it.
pub(in crate::js) type Resumptions = Vec<(u32, String)>;

#[derive(Default)]
pub(in crate::js) struct Awaits {
    pub resumptions: Resumptions,
    pub has_top_level: bool,
}

/// `base` is the offset of the text. A file of `lib/` has none, and its calls give -1 for a place.
pub(super) fn instrument(program: &Program<'_>, base: Option<u32>, edits: &mut Edits) -> Awaits {
    let current = Enclosing {
        name: "the module".to_owned(),
        is_async: true,
        is_generator: false,
        has_delegation: false,
    };
    let mut finder = Finder {
        text: program.source_text,
        base,
        edits,
        current,
        given_name: None,
        found: Awaits::default(),
        labelled: None,
        depth: 0,
    };
    finder.visit_program(program);
    finder.found
}

struct Enclosing {
    name: String,
    is_async: bool,
    is_generator: bool,
    has_delegation: bool,
}

struct Finder<'a, 'e> {
    text: &'a str,
    base: Option<u32>,
    edits: &'e mut Edits,
    current: Enclosing,
    /// The variable or the property that the function at this range is given to.
    given_name: Option<(Range, String)>,
    found: Awaits,
    /// Where the latest labelled statement starts, and where the first of its labels does.
    labelled: Option<(u32, u32)>,
    /// How many functions enclose the place.
    depth: u32,
}

impl Finder<'_, '_> {
    fn place(&self, at: u32) -> i64 {
        self.base.map_or(-1, |base| i64::from(base + at))
    }

    /// Puts `operand` in a call, and visits it in between, so that calls which end together nest.
    fn wrap(&mut self, call: &str, at: u32, operand: &Expression<'_>) {
        self.edits.add(operand.span().start, &format!("$evloop$.{call}(("));
        self.visit_expression(operand);
        self.edits.add(operand.span().end, &format!("),{})", self.place(at)));
    }

    fn name_job(&mut self, at: u32, words: String) {
        self.found.resumptions.extend(self.base.map(|base| (base + at, words)));
    }

    fn note(&mut self, code: Range) {
        let mut words = code
            .source_text(self.text)
            .split_whitespace()
            .take(MOST_CHARACTERS_QUOTED)
            .collect::<Vec<_>>()
            .join(" ");
        if let Some((end, _)) = words.char_indices().nth(MOST_CHARACTERS_QUOTED) {
            words.replace_range(end.., "...");
        }
        self.name_job(code.start, format!("{} after `{}`", self.current.name, words.replace('`', "'")));
        self.found.has_top_level |= self.depth == 0;
    }

    fn within(
        &mut self,
        range: Range,
        own_name: Option<&str>,
        is_async: bool,
        is_generator: bool,
        visit: impl FnOnce(&mut Self),
    ) {
        let given = self.given_name.take().filter(|(given, _)| *given == range).map(|(_, name)| name);
        let name =
            own_name.or(given.as_deref()).map_or("an async function".to_owned(), |name| format!("`{name}`"));
        let outer = std::mem::replace(
            &mut self.current,
            Enclosing { name, is_async, is_generator, has_delegation: false },
        );
        self.depth += 1;
        visit(self);
        self.depth -= 1;
        self.current = outer;
    }

    fn give_name(&mut self, value: Option<Range>, name: Option<impl ToString>) {
        self.given_name = value.zip(name.map(|name| name.to_string()));
    }
}

impl<'a> Visit<'a> for Finder<'_, '_> {
    fn visit_await_expression(&mut self, wait: &AwaitExpression<'a>) {
        self.note(wait.span);
        self.wrap("wait", wait.span.start, &wait.argument);
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        if !statement.r#await {
            return walk::walk_for_of_statement(self, statement);
        }
        self.note(Range::new(statement.span.start, statement.body.span().start));
        let labels = self.labelled.filter(|&(start, _)| start == statement.span.start);
        let (start, place) =
            (labels.map_or(statement.span.start, |it| it.1), self.place(statement.span.start));
        for_await::open(statement, start, place, self.edits);
        self.visit_for_statement_left(&statement.left);
        self.visit_expression(&statement.right);
        for_await::end_iterable(statement, self.edits);
        self.visit_statement(&statement.body);
        for_await::close(statement, self.edits);
    }

    fn visit_labeled_statement(&mut self, statement: &LabeledStatement<'a>) {
        let outer = self.labelled.filter(|&(start, _)| start == statement.span.start);
        self.labelled = Some((statement.body.span().start, outer.map_or(statement.span.start, |it| it.1)));
        walk::walk_labeled_statement(self, statement);
    }

    /// An async generator awaits what it yields.
    fn visit_yield_expression(&mut self, expression: &YieldExpression<'a>) {
        if !self.current.is_async {
            return walk::walk_yield_expression(self, expression);
        }
        self.note(expression.span);
        match &expression.argument {
            Some(operand) => self.wrap(
                if expression.delegate { "delegate" } else { "wait" },
                expression.span.start,
                operand,
            ),
            None => {
                // The line may end here with no semicolon, and the next may start with a bracket.
                let call = format!("$evloop$.wait(void 0,{})", self.place(expression.span.start));
                let next = self.text[expression.span.end as usize..].trim_start().chars().next();
                if !matches!(next, Some('(' | '[' | '`' | '+' | '-' | '/')) {
                    self.edits.add(expression.span.end, &call);
                }
            }
        }
    }

    fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
        match &statement.argument {
            Some(operand) if self.current.is_async && self.current.is_generator => {
                self.note(Range::new(statement.span.start, operand.span().end));
                self.wrap("wait", statement.span.start, operand);
            }
            Some(operand) if self.current.is_async && self.depth > 0 && !operand.is_literal() => {
                self.wrap("give", statement.span.start, operand)
            }
            _ => walk::walk_return_statement(self, statement),
        }
    }

    /// A job of the engine's own resumes an async generator that is being closed, in such a block.
    fn visit_try_statement(&mut self, statement: &TryStatement<'a>) {
        if let Some(block) =
            statement.finalizer.as_ref().filter(|_| self.current.is_async && self.current.is_generator)
        {
            self.name_job(block.span.start, format!("the `finally` block of {}", self.current.name));
            self.edits
                .add(block.span.start + 1, &format!("$evloop$.resume({});", self.place(block.span.start)));
        }
        walk::walk_try_statement(self, statement);
    }

    fn visit_catch_clause(&mut self, clause: &CatchClause<'a>) {
        if self.current.has_delegation {
            delegation::pass_through(clause, self.edits);
        }
        walk::walk_catch_clause(self, clause);
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        let name = function.id.as_ref().map(|id| id.name.as_str());
        self.within(function.span, name, function.r#async, function.generator, |this| {
            let body = delegation::body_of(function);
            this.current.has_delegation = body.is_some();
            body.inspect(|body| delegation::open(body, this.edits));
            walk::walk_function(this, function, flags);
            body.inspect(|body| delegation::close(body, this.edits));
        });
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        self.within(arrow.span, None, arrow.r#async, false, |this| {
            match arrow.get_expression().filter(|_| arrow.r#async) {
                Some(result) => {
                    this.visit_formal_parameters(&arrow.params);
                    this.wrap("give", result.span().start, result);
                }
                None => walk::walk_arrow_function_expression(this, arrow),
            }
        });
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        self.give_name(declarator.init.as_ref().map(GetSpan::span), declarator.id.get_identifier_name());
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        self.give_name(Some(assignment.right.span()), assignment.left.get_identifier_name());
        walk::walk_assignment_expression(self, assignment);
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        self.give_name(Some(property.value.span()), property.key.name());
        walk::walk_object_property(self, property);
    }

    fn visit_method_definition(&mut self, method: &MethodDefinition<'a>) {
        self.give_name(Some(method.value.span), method.key.name());
        walk::walk_method_definition(self, method);
    }

    fn visit_property_definition(&mut self, property: &PropertyDefinition<'a>) {
        self.give_name(property.value.as_ref().map(GetSpan::span), property.key.name());
        walk::walk_property_definition(self, property);
    }
}
