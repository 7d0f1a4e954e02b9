//! Passes what the engine does unlike Node, and does not tell of, through calls of evloop's own: `import()`,
//! `await using`, `**`, code that is made from text, whatever may replace a built-in function, and what may resolve a promise with itself.

use oxc_ast::AstKind;
use oxc_ast::ast::VariableDeclarationKind::AwaitUsing;
use oxc_ast::ast::{Argument, AssignmentTarget, CallExpression, Expression, MemberExpression, Program};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span as Range};
use oxc_syntax::operator::{AssignmentOperator, BinaryOperator};
use rustc_hash::FxHashSet;

use super::edits::Edits;

/// The globals of the language that `lib/` uses.
const BUILT_INS: [&str; 17] = [
    "Array",
    "ArrayBuffer",
    "Boolean",
    "Error",
    "Function",
    "JSON",
    "Map",
    "Math",
    "Number",
    "Object",
    "Promise",
    "Reflect",
    "RegExp",
    "Set",
    "String",
    "Uint8Array",
    "WeakMap",
];
const COMPILERS: [&str; 6] =
    ["eval", "Function", "AsyncFunction", "GeneratorFunction", "AsyncGeneratorFunction", "constructor"];
const DEFINERS: [&str; 4] = ["assign", "defineProperties", "defineProperty", "set"];

/// `base` is the offset of the text.
pub(super) fn instrument(program: &Program<'_>, base: u32, edits: &mut Edits) {
    Finder { base, edits, only_read: None, promises: FxHashSet::default() }.visit_program(program);
}

struct Finder<'e> {
    base: u32,
    edits: &'e mut Edits,
    /// The object of the member expression that was entered last.
    only_read: Option<Range>,
    /// The variables that have been given a `new Promise`.
    promises: FxHashSet<String>,
}

fn is_built_in(expression: &Expression<'_>) -> bool {
    matches!(expression, Expression::Identifier(name) if BUILT_INS.contains(&&*name.name))
}

fn is_prototype(member: &MemberExpression<'_>) -> bool {
    let is_constructor = |owner: &MemberExpression<'_>| owner.static_property_name() == Some("constructor");
    match member.static_property_name() {
        Some("prototype") => {
            is_built_in(member.object()) || member.object().as_member_expression().is_some_and(is_constructor)
        }
        name => name == Some("__proto__"),
    }
}

fn compiles_text(callee: &Expression<'_>) -> bool {
    match callee.without_parentheses() {
        Expression::Identifier(name) => COMPILERS.contains(&&*name.name),
        Expression::StaticMemberExpression(member) => match &*member.property.name {
            "call" | "apply" => compiles_text(&member.object),
            name => COMPILERS.contains(&name),
        },
        Expression::SequenceExpression(sequence) => sequence.expressions.last().is_some_and(compiles_text),
        _ => false,
    }
}

impl Finder<'_> {
    fn wrap(&mut self, call: &str, range: Range) {
        self.edits.surround(range, &format!("$evloop$.{call}(("), &format!("),{})", self.base + range.start));
    }

    fn watch_assignment(&mut self, target: &AssignmentTarget<'_>, value: Range) {
        let member = target.as_member_expression();
        let names_global = member.is_none_or(|member| {
            ["globalThis", "global"].iter().any(|name| member.object().is_specific_id(name))
        });
        if names_global && target.get_identifier_name().is_some_and(|name| BUILT_INS.contains(&name)) {
            self.wrap("replaceGlobal", value);
        } else if let Some(member) = member {
            self.watch_owner(member.object());
        }
    }

    fn watch_power(&mut self, whole: Range, exponent: &Expression<'_>) {
        self.wrap("power", whole);
        self.wrap("exponent", exponent.span());
    }

    fn watch_owner(&mut self, owner: &Expression<'_>) {
        if is_built_in(owner) || owner.as_member_expression().is_some_and(is_prototype) {
            self.wrap("mayPatch", owner.span());
        }
    }

    fn watch_call(&mut self, call: &CallExpression<'_>) {
        let first = call.arguments.first().and_then(Argument::as_expression);
        if let Some(owner) = first.filter(|first| is_built_in(first))
            && call.callee_name().is_some_and(|name| DEFINERS.contains(&name))
        {
            self.wrap("mayPatch", owner.span());
        }
        if call.callee.is_specific_member_access("Object", "getPrototypeOf") && !call.optional {
            self.wrap("mayPatch", call.span);
        }
        if let (Expression::Identifier(_), Some(Expression::Identifier(given))) = (&call.callee, first)
            && self.promises.contains(&*given.name)
        {
            self.edits.surround(call.span, "$evloop$.mayResolve(", &format!(",{})", given.name));
        }
        self.watch_text(&call.callee, &call.arguments);
    }

    fn note_variable(&mut self, name: Option<&str>, value: Option<&Expression<'_>>) {
        if matches!(value, Some(Expression::NewExpression(made)) if made.callee.is_specific_id("Promise")) {
            self.promises.extend(name.map(String::from));
        }
    }

    fn watch_text(&mut self, callee: &Expression<'_>, arguments: &[Argument<'_>]) {
        if compiles_text(callee) {
            let given = arguments.iter().filter_map(Argument::as_expression);
            given.for_each(|text| self.wrap("compile", text.span()));
        }
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    /// Its text is blanked, and written out anew.
    fn visit_ts_enum_declaration(&mut self, _: &oxc_ast::ast::TSEnumDeclaration<'a>) {}

    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::ImportExpression(call) if call.phase.is_none() => {
                self.edits.add(call.span.start, "$evloop$.")
            }
            AstKind::BinaryExpression(it) if it.operator == BinaryOperator::Exponential => {
                self.watch_power(it.span, &it.right)
            }
            AstKind::AssignmentExpression(assignment) => {
                if assignment.operator == AssignmentOperator::Exponential {
                    self.watch_power(assignment.span, &assignment.right);
                }
                self.watch_assignment(&assignment.left, assignment.right.span());
                self.note_variable(assignment.left.get_identifier_name(), Some(&assignment.right));
                // It cannot be put in a call.
                self.only_read = Some(assignment.left.span());
            }
            AstKind::VariableDeclarator(it) => {
                match &it.init {
                    Some(value) if it.kind == AwaitUsing => self.wrap("awaitUsing", value.span()),
                    Some(value) if value.is_specific_id("eval") => self.wrap("compile", value.span()),
                    _ => {}
                }
                self.note_variable(it.id.get_identifier_name().map(|name| name.as_str()), it.init.as_ref())
            }
            AstKind::UnaryExpression(it) if it.operator.is_delete() => {
                it.argument
                    .as_member_expression()
                    .into_iter()
                    .for_each(|member| self.watch_owner(member.object()));
                self.only_read = Some(it.argument.span());
            }
            AstKind::CallExpression(call) => self.watch_call(call),
            AstKind::NewExpression(call) => self.watch_text(&call.callee, &call.arguments),
            AstKind::ComputedMemberExpression(member) => self.only_read = Some(member.object.span()),
            // A prototype that is passed on may be patched under another name.
            AstKind::StaticMemberExpression(member) => {
                let is_passed_on = self.only_read.replace(member.object.span()) != Some(member.span);
                if is_passed_on && member.property.name == "prototype" && is_built_in(&member.object) {
                    self.wrap("mayPatch", member.span);
                }
            }
            _ => {}
        }
    }
}
