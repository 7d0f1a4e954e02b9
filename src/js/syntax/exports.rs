//! The names that an ES module may import from a CommonJS file. They are needed before the file runs, so they
//! come from the forms that Node's `cjs-module-lexer` recognises too.

use oxc_ast::ast::{
    Argument, AssignmentExpression, AssignmentOperator, CallExpression, Expression, MemberExpression,
    ObjectExpression, ObjectPropertyKind, VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::SourceType;

#[derive(Default)]
pub(in crate::js) struct Exports {
    pub names: Vec<String>,
    /// The specifiers of the files whose exports it passes on.
    pub reexports: Vec<String>,
    /// Variables that hold what was required, with its specifier.
    required: Vec<(String, String)>,
}

pub(in crate::js) fn exports_of(text: &str, is_typescript: bool) -> Exports {
    super::parse(text, SourceType::cjs().with_typescript(is_typescript), |parsed| {
        let mut exports = Exports::default();
        exports.visit_program(&parsed.program);
        exports
    })
}

fn is_module_exports(member: &MemberExpression<'_>) -> bool {
    member.is_specific_member_access("module", "exports")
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

fn required(expression: &Expression<'_>) -> Option<String> {
    let Expression::CallExpression(call) = expression else { return None };
    argument(call, 0).filter(|_| call.callee.is_specific_id("require")).and_then(string)
}

impl Exports {
    /// Node reads on only past values that are one word, and still takes the key at which it stops.
    fn add_literal(&mut self, literal: &ObjectExpression<'_>) {
        for property in &literal.properties {
            let value = match property {
                ObjectPropertyKind::SpreadProperty(spread) => &spread.argument,
                ObjectPropertyKind::ObjectProperty(property) if property.computed => return,
                ObjectPropertyKind::ObjectProperty(property) => {
                    self.names.extend(property.key.static_name().map(String::from));
                    &property.value
                }
            };
            match (required(value).filter(|_| property.is_spread()), value) {
                (Some(specifier), _) => self.reexports.push(specifier),
                (
                    _,
                    Expression::Identifier(_)
                    | Expression::BooleanLiteral(_)
                    | Expression::NullLiteral(_)
                    | Expression::NumericLiteral(_),
                ) => {}
                _ => return,
            }
        }
    }
}

impl<'a> Visit<'a> for Exports {
    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        match assignment
            .left
            .as_member_expression()
            .filter(|_| assignment.operator == AssignmentOperator::Assign)
        {
            Some(member) if is_exports(member.object()) => {
                self.names.extend(member.static_property_name().map(String::from))
            }
            Some(member) if is_module_exports(member) => match &assignment.right {
                Expression::ObjectExpression(literal) => self.add_literal(literal),
                value => self.reexports.extend(required(value)),
            },
            _ => {}
        }
        walk::walk_assignment_expression(self, assignment);
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        // Babel wraps the call in a helper.
        let specifier = declarator.init.as_ref().and_then(|value| match value {
            Expression::CallExpression(call) => required(value).or_else(|| required(argument(call, 0)?)),
            _ => None,
        });
        self.required.extend(declarator.id.get_identifier_name().map(|name| name.to_string()).zip(specifier));
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let object = call.callee.as_member_expression().map(MemberExpression::object);
        match (call.callee_name(), argument(call, 0), object) {
            (Some("defineProperty"), Some(first), _) if is_exports(first) => {
                self.names.extend(argument(call, 1).and_then(string))
            }
            (Some("__export" | "__exportStar"), Some(first), _) => self.reexports.extend(required(first)),
            (Some("forEach"), _, Some(Expression::CallExpression(keys)))
                if keys.callee.is_specific_member_access("Object", "keys") =>
            {
                let is_listed =
                    |name: &str| argument(keys, 0).is_some_and(|listed| listed.is_specific_id(name));
                self.reexports.extend(
                    self.required
                        .iter()
                        .filter(|(name, _)| is_listed(name))
                        .map(|(_, specifier)| specifier.clone()),
                );
            }
            _ => {}
        }
        walk::walk_call_expression(self, call);
    }
}
