//! The tree that the parser builds.
//!
//! Runs of operators, of suffixes, of `? :` and of `else if` are flat lists, so the tree is only as deep
//! as the program is nested, however long a chain is.

use crate::source::Span;

/// A name where it is declared or used, with its quotes if it has any. No two names start at the same offset.
#[derive(Debug, Clone)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

pub(crate) type Block = Vec<Statement>;

#[derive(Debug)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    /// Only a `let` or a function can be.
    pub is_exported: bool,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Let(Name, Option<Expr>),
    Function(Name, Box<Function>),
    /// `target = value`, or `target += value` and its kin.
    Assign(Box<Target>, Option<BinaryOp>, Expr),
    Log(Vec<Expr>),
    If {
        arms: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    While(Expr, Block),
    For(Name, Box<Sequence>, Block),
    /// `for key, value in subject { }`.
    ForEntries(Box<[Name; 2]>, Expr, Block),
    Break,
    Continue,
    Return(Option<Expr>),
    Throw(Expr),
    Try {
        body: Block,
        catch: Option<Box<Catch>>,
        finally: Option<Block>,
    },
    Busy(Expr),
    Handle(HandleOp, Expr),
    /// `on exit { }`, or `on socket.data { }` when there is an emitter.
    On {
        emitter: Option<Expr>,
        event: Name,
        listener: Box<Function>,
    },
    Expr(Expr),
    Import(Box<Import>),
    /// Its body is that of an `async fn`. One that is left in the tree runs where it stands.
    Test(Name, Box<Function>),
    /// The name and the statements of an imported file. `modules` puts them first, each after those it imports.
    Module(String, Block),
}

#[derive(Debug)]
pub(crate) struct Import {
    pub names: Vec<Imported>,
    pub path: Name,
    /// The index of its [`StatementKind::Module`] in the program, once that has been read.
    pub module: Option<usize>,
}

/// `name`, or `name as alias`.
#[derive(Debug)]
pub(crate) struct Imported {
    pub name: Name,
    pub alias: Option<Name>,
}

impl Imported {
    /// What the importing file calls it.
    pub fn local(&self) -> &Name {
        self.alias.as_ref().unwrap_or(&self.name)
    }
}

impl Statement {
    /// The name that a `let` or a function declares.
    pub fn declared_name(&self) -> Option<&Name> {
        if let StatementKind::Let(name, _) | StatementKind::Function(name, _) = &self.kind {
            Some(name)
        } else {
            None
        }
    }
}

#[derive(Debug)]
pub(crate) enum Target {
    Variable(Name),
    Index(Expr, Expr),
    Field(Expr, Name),
}

#[derive(Debug)]
pub(crate) enum Sequence {
    Range(Expr, Expr),
    List(Expr),
}

#[derive(Debug)]
pub(crate) struct Catch {
    pub name: Option<Name>,
    pub body: Block,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HandleOp {
    Cancel,
    Ref,
    Unref,
    Refresh,
}

/// A function, or the block of a scheduling form with its `as` name as the only parameter.
#[derive(Debug)]
pub(crate) struct Function {
    pub parameters: Vec<Name>,
    pub body: Block,
    pub is_async: bool,
    /// From the keyword that introduces it to its closing brace. No two start at the same offset.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    pub fn into_kind(mut self) -> ExprKind {
        std::mem::replace(&mut self.kind, ExprKind::Nil)
    }
}

impl Drop for Expr {
    /// Unoptimised, dropping the deepest tree allowed takes more stack than a thread is sure to have.
    fn drop(&mut self) {
        let kind = std::mem::replace(&mut self.kind, ExprKind::Nil);
        stacker::maybe_grow(256 * 1024, 1024 * 1024, || drop(kind));
    }
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
    /// The texts of a template and the values between them. It starts with a text, perhaps an empty one.
    Template(Vec<Expr>),
    Variable(Name),
    List(Vec<Expr>),
    Record(Vec<(Name, Expr)>),
    Function(Box<Function>),
    Unary(UnaryOp, Box<Expr>),
    /// Operators of one precedence, applied from the left. The list is never empty.
    Binary(Box<Expr>, Vec<Operation>),
    /// Two or more operands joined by the same short-circuit operator.
    Logical(LogicalOp, Vec<Expr>),
    /// Each condition with its value, then the value for when none holds.
    Conditional(Vec<(Expr, Expr)>, Box<Expr>),
    /// Calls, indexes, fields and promise links, applied from the left. The list is never empty.
    Postfix(Box<Expr>, Vec<Suffix>),
    Schedule(Box<Schedule>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    Not,
    Await,
}

#[derive(Debug)]
pub(crate) struct Operation {
    pub op: BinaryOp,
    pub right: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LogicalOp {
    And,
    Or,
}

#[derive(Debug)]
pub(crate) struct Suffix {
    pub kind: SuffixKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum SuffixKind {
    Call(Vec<Expr>),
    Index(Expr),
    Field(Name),
    Link(Link, Function),
}

/// `.then { }`, `.catch { }` or `.finally { }` on a promise.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    Then,
    Catch,
    Finally,
}

/// `keyword arguments as name { body } catch as name { catch }`.
#[derive(Debug)]
pub(crate) struct Schedule {
    pub form: Form,
    /// As many as the form takes: the parser checks.
    pub arguments: Vec<Expr>,
    pub body: Function,
    pub catch: Option<Function>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Tick,
    Then,
    Immediate,
    Timeout,
    Interval,
    Read,
    Write,
    Append,
    Stat,
    Remove,
    Listen,
    Connect,
    /// Its arguments are the function, then those of the call.
    Work,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        !matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder)
    }

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
        }
    }
}

impl Link {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Then => ".then",
            Self::Catch => ".catch",
            Self::Finally => ".finally",
        }
    }
}

impl HandleOp {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Cancel => "cancel",
            Self::Ref => "ref",
            Self::Unref => "unref",
            Self::Refresh => "refresh",
        }
    }
}
