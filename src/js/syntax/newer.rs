//! Finds syntax that the engine accepts and an older Node does not.

use oxc_ast::AstKind;
use oxc_ast::ast::{LogicalOperator, Program, RegExpFlags, RegExpLiteral};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span as Range};

use crate::event_loop::Profile::{self, Node18, Node20, Node24};

/// The first piece that `profile` cannot parse, with words for it and the first profile that can.
pub(super) fn first(program: &Program<'_>, profile: Profile) -> Option<(Range, &'static str, Profile)> {
    let mut finder = Finder { profile, found: None };
    finder.visit_program(program);
    finder.found
}

struct Finder {
    profile: Profile,
    found: Option<(Range, &'static str, Profile)>,
}

fn feature_of(kind: AstKind<'_>) -> Option<(&'static str, Profile)> {
    Some(match kind {
        AstKind::ChainExpression(_) => ("`?.`", Node18),
        AstKind::LogicalExpression(it) if it.operator == LogicalOperator::Coalesce => ("`??`", Node18),
        AstKind::AssignmentExpression(it) if it.operator.is_logical() => ("logical assignment", Node18),
        AstKind::NumericLiteral(it) if it.raw?.contains('_') => ("`_` in a number", Node18),
        AstKind::BigIntLiteral(it) if it.raw?.contains('_') => ("`_` in a number", Node18),
        AstKind::PropertyDefinition(_) => ("class fields", Node18),
        AstKind::PrivateIdentifier(_) => ("private members", Node18),
        AstKind::StaticBlock(_) => ("static blocks", Node18),
        AstKind::VariableDeclaration(it) if it.kind.is_using() => ("`using`", Node24),
        AstKind::RegExpLiteral(it) => return feature_of_pattern(it),
        _ => return None,
    })
}

fn feature_of_pattern(literal: &RegExpLiteral<'_>) -> Option<(&'static str, Profile)> {
    let (text, flags) = (&*literal.regex.pattern.text, literal.regex.flags);
    let has_modifier = text.match_indices("(?").any(|(at, _)| {
        let rest = &text[at + 2..];
        let after_flags = rest.trim_start_matches(['i', 'm', 's', '-']);
        !text[..at].ends_with('\\') && after_flags.len() < rest.len() && after_flags.starts_with(':')
    });
    let features = [
        (has_modifier, ("modifiers in a regular expression", Node24)),
        (flags.contains(RegExpFlags::V), ("the flag `v`", Node20)),
        (flags.contains(RegExpFlags::D), ("the flag `d`", Node18)),
    ];
    features.into_iter().find_map(|(is_used, feature)| is_used.then_some(feature))
}

impl<'a> Visit<'a> for Finder {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        if let Some((what, since)) = feature_of(kind).filter(|&(_, since)| self.profile < since) {
            self.found.get_or_insert((kind.span(), what, since));
        }
    }
}
