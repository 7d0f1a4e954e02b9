//! The names of a text: what each is, and which declaration it means.
//!
//! The resolver needs a whole program without errors, which a text that is being typed seldom is. So this
//! follows the resolver's rules of scope on tokens alone, and a test holds the two together.

#[cfg(test)]
mod tests;
mod walk;

use rustc_hash::FxHashMap;

use crate::el::syntax::lexer::Lexeme;
use crate::source::Span;

pub(super) struct Outline {
    /// Without comments.
    pub tokens: Vec<Lexeme>,
    /// In the order of the text.
    pub names: Vec<Name>,
    pub imports: Vec<Import>,
    /// In the order in which they open, so the first is the file's, and each comes after those around it.
    scopes: Vec<Scope>,
}

pub(super) struct Name {
    pub text: String,
    pub span: Span,
    pub role: Role,
    /// The one that it is used in, or declared for.
    pub scope: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    Use,
    Let {
        is_exported: bool,
    },
    Function {
        is_exported: bool,
    },
    /// Also the name after `as`, and a loop's variable.
    Parameter,
    /// Either name of `a as b` in an import, or the only one. The fields index `imports` and `names`.
    Imported {
        import: usize,
        original: usize,
        is_declared: bool,
    },
    Field,
    ProcessEvent,
    StreamEvent,
}

pub(super) struct Import {
    /// Between its braces.
    pub list: Span,
    /// The string after `from`, and what it says.
    pub path: Option<(Span, String)>,
}

struct Scope {
    parent: Option<usize>,
    /// Between its braces. One that is never closed has no end.
    span: Span,
    /// Indexes into `names`.
    declared: FxHashMap<String, usize>,
}

impl Name {
    pub fn is_declaration(&self) -> bool {
        match self.role {
            Role::Let { .. } | Role::Function { .. } | Role::Parameter => true,
            Role::Imported { is_declared, .. } => is_declared,
            Role::Use | Role::Field | Role::ProcessEvent | Role::StreamEvent => false,
        }
    }

    pub fn is_exported(&self) -> bool {
        matches!(self.role, Role::Let { is_exported: true } | Role::Function { is_exported: true })
    }
}

impl Outline {
    pub fn of(text: &str) -> Self {
        walk::outline(text)
    }

    /// A cursor just after a name is still on it.
    pub fn name_at(&self, offset: u32) -> Option<&Name> {
        let name = self.names.get(self.names.partition_point(|name| name.span.end < offset))?;
        (name.span.start <= offset).then_some(name)
    }

    /// For a name that declares or imports, that is the name itself.
    pub fn declaration_of<'a>(&'a self, name: &'a Name) -> Option<&'a Name> {
        match name.role {
            Role::Use => self.look_up(&name.text, name.scope),
            Role::Field | Role::ProcessEvent | Role::StreamEvent => None,
            _ => Some(name),
        }
    }

    pub fn look_up(&self, text: &str, scope: usize) -> Option<&Name> {
        self.outwards_from(scope).find_map(|scope| scope.declared.get(text)).map(|&index| &self.names[index])
    }

    pub fn uses_of<'a>(&'a self, declaration: &'a Name) -> impl Iterator<Item = &'a Name> {
        self.uses_named(&declaration.text)
            .filter(|name| self.declaration_of(name).is_some_and(|found| found.span == declaration.span))
    }

    pub fn uses_named<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a Name> {
        self.names.iter().filter(move |name| name.role == Role::Use && name.text == text)
    }

    pub fn exports(&self) -> impl Iterator<Item = &Name> {
        self.names.iter().filter(|name| name.is_exported())
    }

    /// The declarations around an offset, from the innermost scope outwards. Some may hide others.
    pub fn declarations_around(&self, offset: u32) -> impl Iterator<Item = &Name> {
        let innermost = (0..self.scopes.len()).rfind(|&scope| self.is_within(scope, offset)).unwrap_or(0);
        self.outwards_from(innermost)
            .flat_map(|scope| scope.declared.values())
            .map(|&index| &self.names[index])
    }

    pub fn is_within(&self, scope: usize, offset: u32) -> bool {
        let span = self.scopes[scope].span;
        (span.start..=span.end).contains(&offset)
    }

    fn outwards_from(&self, scope: usize) -> impl Iterator<Item = &Scope> {
        std::iter::successors(self.scopes.get(scope), |scope| self.scopes.get(scope.parent?))
    }
}
