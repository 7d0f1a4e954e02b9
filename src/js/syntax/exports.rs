//! The names that an ES module may import from a CommonJS file. They are needed before the file runs, so Node
//! scans its text for a few forms. These are the same.

use std::sync::LazyLock;

use oxc_ast::AstKind;
use oxc_ast::ast::{
    Argument, AssignmentExpression, AssignmentOperator, CallExpression, Expression, MemberExpression,
    ObjectExpression, ObjectPropertyKind, PropertyKey, VariableDeclarator,
};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, SourceType, Span as Range};
use regex_lite::Regex;

#[derive(Default)]
pub(in crate::js) struct Exports {
    pub names: Vec<String>,
    /// The specifiers of the files whose exports it passes on.
    pub reexports: Vec<String>,
    /// It has a form that some Node reads in another way.
    pub is_doubtful: bool,
}

pub(in crate::js) fn exports_of(text: &str, is_typescript: bool) -> Exports {
    super::parse(text, SourceType::cjs().with_typescript(is_typescript), |parsed| {
        let mut finder = Finder { text, found: Exports::default(), required: Vec::new(), depth: 0 };
        finder.visit_program(&parsed.program);
        finder.found
    })
}

struct Finder<'t> {
    text: &'t str,
    found: Exports,
    /// Variables that hold what was required, with its specifier.
    required: Vec<(String, String)>,
    /// How many braces enclose the place.
    depth: u32,
}

fn is_module_exports(member: &MemberExpression<'_>) -> bool {
    !member.is_computed() && member.is_specific_member_access("module", "exports")
}

fn is_exports(expression: &Expression<'_>) -> bool {
    expression.is_specific_id("exports") || expression.as_member_expression().is_some_and(is_module_exports)
}

fn argument<'a, 'b>(call: &'b CallExpression<'a>, index: usize) -> Option<&'b Expression<'a>> {
    call.arguments.get(index).and_then(Argument::as_expression)
}

fn string(expression: &Expression<'_>) -> Option<String> {
    if let Expression::StringLiteral(literal) = expression { Some(literal.value.to_string()) } else { None }
}

/// The specifier, if the expression starts with a call of `require`.
fn required(expression: &Expression<'_>) -> Option<String> {
    match expression {
        Expression::CallExpression(call) if call.callee.is_specific_id("require") => {
            string(argument(call, 0)?)
        }
        Expression::CallExpression(call) => required(&call.callee),
        _ => required(expression.as_member_expression()?.object()),
    }
}

fn first_word(text: &str) -> &str {
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '$');
    if text.starts_with(|c: char| c.is_ascii_digit()) { "" } else { &text[..text.len() - rest.len()] }
}

/// A value, or a getter that only reads a variable or one of its properties.
fn is_plain_descriptor(text: &str) -> bool {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        let getter = r#"get(:function[\w$]*)?\(\)\{return[\w$]+(\.[\w$]+|\[["'][^\]]*\])?;?\},?\}$"#;
        Regex::new(&format!(r"^\{{(enumerable:true,)?(value:|{getter})")).expect("the pattern is fixed")
    });
    FORM.is_match(&text.split_whitespace().collect::<String>())
}

impl Finder<'_> {
    fn text(&self, range: Range) -> &str {
        range.source_text(self.text)
    }

    /// Node takes a key if its value starts with a word, and reads on only if a comma follows that word.
    fn add_literal(&mut self, literal: &ObjectExpression<'_>) {
        for property in &literal.properties {
            let property = match property {
                ObjectPropertyKind::ObjectProperty(property) => property,
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let specifier = required(&spread.argument);
                    if specifier.is_none() && !spread.argument.is_identifier_reference() {
                        return;
                    }
                    self.found.reexports.extend(specifier);
                    continue;
                }
            };
            if !matches!(property.key, PropertyKey::StaticIdentifier(_) | PropertyKey::StringLiteral(_)) {
                return;
            }
            if property.method || property.kind.is_accessor() {
                self.found.is_doubtful |= property.kind.is_accessor();
                let word = first_word(self.text(property.span)).to_owned();
                return self.found.names.extend((!word.is_empty()).then_some(word));
            }
            let rest = &self.text[property.value.span().start as usize..];
            let word = first_word(rest);
            self.found.is_doubtful |= word == "require";
            if !word.is_empty() && !property.computed {
                self.found.names.extend(property.key.static_name().map(String::from));
            }
            if word.is_empty()
                || property.computed
                || !(property.shorthand || rest[word.len()..].starts_with(','))
            {
                return;
            }
        }
    }

    fn add_assignment(&mut self, assignment: &AssignmentExpression<'_>) {
        match assignment.left.as_member_expression() {
            _ if assignment.operator != AssignmentOperator::Assign => {}
            Some(MemberExpression::ComputedMemberExpression(member)) if is_exports(&member.object) => {
                self.found.names.extend(string(&member.expression))
            }
            Some(member) if is_exports(member.object()) => {
                self.found.names.extend(member.static_property_name().map(String::from))
            }
            Some(member) if is_module_exports(member) => {
                self.found.reexports.clear();
                match &assignment.right {
                    Expression::ObjectExpression(literal) => self.add_literal(literal),
                    value => self.found.reexports.extend(required(value)),
                }
            }
            _ => {}
        }
    }

    fn note_variable(&mut self, declarator: &VariableDeclarator<'_>) {
        // Babel wraps the call in a helper.
        let specifier = declarator.init.as_ref().and_then(|value| match value {
            Expression::CallExpression(call) => required(value).or_else(|| required(argument(call, 0)?)),
            _ => None,
        });
        self.required.extend(declarator.id.get_identifier_name().map(|name| name.to_string()).zip(specifier));
    }

    fn add_call(&mut self, call: &CallExpression<'_>) {
        let object = call.callee.as_member_expression().map(MemberExpression::object);
        match (call.callee_name(), argument(call, 0), object) {
            (Some("defineProperty"), Some(first), Some(object))
                if object.is_specific_id("Object") && is_exports(first) =>
            {
                let Some(name) = argument(call, 1).and_then(string) else { return };
                if argument(call, 2).is_some_and(|given| is_plain_descriptor(self.text(given.span()))) {
                    self.found.names.push(name);
                } else {
                    self.found.is_doubtful |= self.found.names.contains(&name);
                }
            }
            (Some("__export" | "__exportStar"), Some(first), _) if self.depth == 0 => {
                self.found.reexports.extend(required(first))
            }
            (Some("forEach"), _, Some(Expression::CallExpression(keys)))
                if keys.callee.is_specific_member_access("Object", "keys") =>
            {
                let is_listed =
                    |name: &str| argument(keys, 0).is_some_and(|listed| listed.is_specific_id(name));
                for (_, specifier) in self.required.iter().filter(|(name, _)| is_listed(name)) {
                    self.found.reexports.push(specifier.clone());
                    // Node wants the body of the loop exactly as Babel writes it.
                    self.found.is_doubtful = true;
                }
            }
            _ => {}
        }
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::AssignmentExpression(assignment) => self.add_assignment(assignment),
            AstKind::VariableDeclarator(declarator) => self.note_variable(declarator),
            AstKind::CallExpression(call) => self.add_call(call),
            AstKind::BlockStatement(_) | AstKind::FunctionBody(_) => self.depth += 1,
            _ => {}
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        self.depth -= u32::from(matches!(kind, AstKind::BlockStatement(_) | AstKind::FunctionBody(_)));
    }
}
