//! Finds the loops that only wait for the clock, such as `const end = Date.now() + 5; while (Date.now() < end);`.
//!
//! Such a loop takes time, and the program learns nothing from the readings in it.

use oxc_allocator::Vec as Nodes;
use oxc_ast::ast::{
    BinaryOperator, Expression, ForStatement, ForStatementInit, IdentifierReference, Statement,
    UnaryOperator, VariableDeclaration,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span as Range};

use crate::source::Span;

const CLOCKS: [&str; 5] =
    ["Date.now()", "performance.now()", "process.hrtime.bigint()", "new Date()", "new Date().getTime()"];

/// The readings in such loops. `base` is the offset of the text.
pub(in crate::js) fn busy_waits(text: &str, base: u32) -> Vec<Span> {
    super::parse_any(text, |parsed| {
        let mut finder =
            Finder { text: parsed.program.source_text, references: Vec::new(), waits: Vec::new() };
        finder.visit_program(&parsed.program);
        let waits =
            finder.waits.iter().filter(|wait| parsed.errors.is_empty() && finder.only_serves_waits(wait));
        waits
            .flat_map(|wait| &wait.readings)
            .map(|call| Span::new(base + call.start, base + call.end))
            .collect()
    })
}

struct Wait<'a> {
    variable: &'a str,
    /// Where the variable can be seen.
    scope: Range,
    condition: Range,
    readings: Vec<Range>,
}

struct Finder<'a> {
    text: &'a str,
    references: Vec<(&'a str, Range)>,
    waits: Vec<Wait<'a>>,
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_identifier_reference(&mut self, reference: &IdentifierReference<'a>) {
        self.references.push((reference.name.as_str(), reference.span));
    }

    fn visit_statements(&mut self, statements: &Nodes<'a, Statement<'a>>) {
        for pair in statements.windows(2) {
            let scope = statements[0].span().merge(statements[statements.len() - 1].span());
            let (test, body) = match &pair[1] {
                Statement::WhileStatement(next) => (&next.test, &next.body),
                Statement::DoWhileStatement(next) => (&next.test, &next.body),
                _ => continue,
            };
            if let Statement::VariableDeclaration(declaration) = &pair[0] {
                self.waits.extend(self.wait(declaration, test, body, scope));
            }
        }
        walk::walk_statements(self, statements);
    }

    fn visit_for_statement(&mut self, each: &ForStatement<'a>) {
        if let (Some(ForStatementInit::VariableDeclaration(declaration)), Some(test), None) =
            (&each.init, &each.test, &each.update)
        {
            self.waits.extend(self.wait(declaration, test, &each.body, each.span));
        }
        walk::walk_for_statement(self, each);
    }
}

impl<'a> Finder<'a> {
    fn wait(
        &self,
        declaration: &VariableDeclaration<'a>,
        test: &Expression<'a>,
        body: &Statement<'a>,
        block: Range,
    ) -> Option<Wait<'a>> {
        let is_empty = match body {
            Statement::BlockStatement(block) => block.body.is_empty(),
            other => matches!(other, Statement::EmptyStatement(_)),
        };
        let declarator = declaration.declarations.last()?;
        let variable = declarator.id.get_identifier_name()?.as_str();
        let Expression::BinaryExpression(comparison) = test.without_parentheses() else { return None };
        let mut sum = Sum { text: self.text, variable, allows_calls: true, readings: Vec::new() };
        let start = sum.terms(declarator.init.as_ref()?)?;
        sum.allows_calls = false;
        let (left, right) = (sum.terms(&comparison.left)?, sum.terms(&comparison.right)?);
        // Only the difference of two readings may count, and never what the clock shows.
        let is_difference = matches!((left.0 - right.0, left.1 - right.1), (1, -1) | (-1, 1));
        let scope = if declaration.kind.is_var() { Range::new(0, u32::MAX) } else { block };
        (is_empty && comparison.operator.is_compare() && start == (1, 0) && is_difference).then_some(Wait {
            variable,
            scope,
            condition: test.span(),
            readings: sum.readings,
        })
    }

    fn only_serves_waits(&self, wait: &Wait) -> bool {
        let mut visible = self.references.iter().filter(|&&(_, at)| wait.scope.contains_inclusive(at));
        visible.all(|&(name, at)| {
            let is_its_use = |other: &Wait| other.variable == name && other.condition.contains_inclusive(at);
            name != "eval" && (name != wait.variable || self.waits.iter().any(is_its_use))
        })
    }
}

struct Sum<'a> {
    text: &'a str,
    variable: &'a str,
    /// Whether a term may run other code, which answers for its own readings.
    allows_calls: bool,
    readings: Vec<Range>,
}

impl Sum<'_> {
    /// How many times the clock and the variable are added up.
    fn terms(&mut self, expression: &Expression) -> Option<(i32, i32)> {
        match expression.without_parentheses() {
            call if CLOCKS.contains(&call.span().source_text(self.text)) => {
                self.readings.push(call.span());
                Some((1, 0))
            }
            Expression::NumericLiteral(_) | Expression::BigIntLiteral(_) => Some((0, 0)),
            Expression::Identifier(name) => Some((0, (name.name == self.variable).into())),
            Expression::UnaryExpression(unary) if unary.operator == UnaryOperator::UnaryPlus => {
                self.terms(&unary.argument)
            }
            Expression::BinaryExpression(binary) => {
                let (left, right) = (self.terms(&binary.left)?, self.terms(&binary.right)?);
                match binary.operator {
                    BinaryOperator::Addition => Some((left.0 + right.0, left.1 + right.1)),
                    BinaryOperator::Subtraction => Some((left.0 - right.0, left.1 - right.1)),
                    _ => (left == (0, 0) && right == (0, 0)).then_some(left),
                }
            }
            _ => self.allows_calls.then_some((0, 0)),
        }
    }
}
