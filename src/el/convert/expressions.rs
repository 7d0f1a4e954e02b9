//! Writes expressions.

use super::code::{self, Code, Precedence};
use super::types::Type;
use super::{Writer, builtins, names, with_stack};
use crate::el::resolve::Binding;
use crate::el::syntax::ast::*;

/// An operator's spelling in JavaScript, its precedence, and the helper that checks its operands.
pub(super) fn spelling(op: BinaryOp) -> (&'static str, Precedence, Option<&'static str>) {
    match op {
        BinaryOp::Add => ("+", Precedence::Sum, Some("plus")),
        BinaryOp::Subtract => ("-", Precedence::Sum, Some("minus")),
        BinaryOp::Multiply => ("*", Precedence::Product, Some("multiply")),
        BinaryOp::Divide => ("/", Precedence::Product, Some("divide")),
        BinaryOp::Remainder => ("%", Precedence::Product, Some("modulo")),
        BinaryOp::Equal => ("===", Precedence::Equality, None),
        BinaryOp::NotEqual => ("!==", Precedence::Equality, None),
        BinaryOp::Less => ("<", Precedence::Comparison, Some("isLess")),
        BinaryOp::LessEqual => ("<=", Precedence::Comparison, Some("isAtMost")),
        BinaryOp::Greater => (">", Precedence::Comparison, Some("isGreater")),
        BinaryOp::GreaterEqual => (">=", Precedence::Comparison, Some("isAtLeast")),
    }
}

/// Whether JavaScript's operator does the same as that of `.el` on such operands.
pub(super) fn agrees(op: BinaryOp, left: Type, right: Type) -> bool {
    let both = left | right;
    both.is(Type::NUMBER)
        || match spelling(op).1 {
            Precedence::Comparison => both.is(Type::STRING),
            _ if op == BinaryOp::Add => {
                both.is(Type::PRINTABLE) && (left.is(Type::STRING) || right.is(Type::STRING))
            }
            _ => false,
        }
}

impl Writer<'_> {
    pub(super) fn exprs(&mut self, exprs: &[Expr]) -> Vec<Code> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Code {
        with_stack(|| match &expr.kind {
            ExprKind::Nil => Code::atom("undefined"),
            ExprKind::Bool(value) => Code::atom(value.to_string()),
            ExprKind::Number(value) => Code::atom(ryu_js::Buffer::new().format(*value)),
            ExprKind::Text(text) => Code::string(text),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Conditional(arms, otherwise) => {
                let arm = |(condition, value): &(Expr, Expr)| {
                    format!("{} ? {} : ", self.expr(condition).at_least(Precedence::Or), self.expr(value))
                };
                let arms: String = arms.iter().map(arm).collect();
                Code::new(format!("{arms}{}", self.expr(otherwise)), Precedence::Conditional)
            }
            ExprKind::Variable(name) => self.variable(name),
            ExprKind::List(items) => Code::atom(format!("[{}]", code::commas(&self.exprs(items)))),
            ExprKind::Record(fields) => self.record(fields),
            ExprKind::Function(function) => self.arrow(function),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(first, operations) => {
                operations.iter().fold(self.expr(first), |left, operation| {
                    self.binary(left, self.facts.left_of(operation), operation.op, &operation.right)
                })
            }
            ExprKind::Logical(op, operands) => {
                let (operator, precedence) = match op {
                    LogicalOp::And => ("&&", Precedence::And),
                    LogicalOp::Or => ("||", Precedence::Or),
                };
                let first = self.expr(&operands[0]);
                operands[1..]
                    .iter()
                    .fold(first, |left, right| left.infix(operator, precedence, self.expr(right)))
            }
            ExprKind::Postfix(head, suffixes) => self.postfix(head, suffixes),
            ExprKind::Schedule(schedule) => self.schedule(schedule),
        })
    }

    fn variable(&mut self, name: &Name) -> Code {
        match self.resolution.binding(name) {
            Binding::Builtin(builtin) => Code::atom(self.helpers.require(builtins::helper_of(builtin))),
            Binding::Variable(_) | Binding::KnownGlobal => Code::atom(self.names.of(name)),
        }
    }

    fn template(&mut self, parts: &[Expr]) -> Code {
        let part = |part: &Expr| match (&part.kind, self.expr(part)) {
            (ExprKind::Text(text), _) => code::escaped(text, '`'),
            (_, value) if self.facts.of(part).is(Type::PRINTABLE) => format!("${{{value}}}"),
            (_, value) => format!("${{{}}}", self.call_helper("show", value, &[])),
        };
        Code::atom(format!("`{}`", parts.iter().map(part).collect::<String>()))
    }

    fn record(&mut self, fields: &[(Name, Expr)]) -> Code {
        let fields: Vec<_> = fields
            .iter()
            .map(|(Name { text, .. }, value)| format!("{}: {}", names::property_of(text), self.expr(value)))
            .collect();
        Code::atom(if fields.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", fields.join(", ")) })
    }

    pub(super) fn arrow(&mut self, function: &Function) -> Code {
        let keyword = if function.is_async { "async " } else { "" };
        let text = format!("{keyword}({}) => {}", self.parameters(function), self.block(&function.body));
        Code::new(text, Precedence::Arrow)
    }

    pub(super) fn parameters(&self, function: &Function) -> String {
        function.parameters.iter().map(|name| self.names.of(name)).collect::<Vec<_>>().join(", ")
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Code {
        let code = self.expr(operand);
        match op {
            UnaryOp::Negate if self.facts.of(operand).is(Type::NUMBER) => code.prefixed("-"),
            UnaryOp::Negate => self.call_helper("negate", code, &[]),
            UnaryOp::Not => code.prefixed("!"),
            UnaryOp::Await => code.prefixed("await "),
        }
    }

    pub(super) fn binary(&mut self, left: Code, left_type: Type, op: BinaryOp, right: &Expr) -> Code {
        let (operator, precedence, helper) = spelling(op);
        let code = self.expr(right);
        match helper.filter(|_| !agrees(op, left_type, self.facts.of(right))) {
            None => left.infix(operator, precedence, code),
            Some(_) if op == BinaryOp::Add && left_type.is(Type::STRING) => {
                left.infix(operator, precedence, self.call_helper("show", code, &[]))
            }
            Some(helper) => self.call_helper(helper, left, &[code]),
        }
    }

    fn postfix(&mut self, head: &Expr, suffixes: &[Suffix]) -> Code {
        let (start, rest) = if let ExprKind::Variable(name) = &head.kind
            && let Binding::Builtin(builtin) = self.resolution.binding(name)
            && let [Suffix { kind: SuffixKind::Call(arguments), .. }, rest @ ..] = suffixes
        {
            (self.builtin_call(builtin, arguments), rest)
        } else {
            (self.expr(head), suffixes)
        };
        rest.iter().fold(start, |receiver, suffix| self.suffix(receiver, suffix))
    }

    fn suffix(&mut self, receiver: Code, suffix: &Suffix) -> Code {
        let known = self.facts.receiver_of(suffix);
        match &suffix.kind {
            SuffixKind::Call(arguments) => match self.exprs(arguments) {
                arguments if known.is(Type::FUNCTION) => {
                    receiver.followed_by(&format!("({})", code::commas(&arguments)))
                }
                arguments => self.call_helper("invoke", receiver, &arguments),
            },
            SuffixKind::Index(index) => match self.expr(index) {
                code if known.is(Type::LIST) && self.facts.of(index).is(Type::NUMBER) => {
                    receiver.followed_by(&format!("[{code}]"))
                }
                code => self.call_helper("getIndex", receiver, &[code]),
            },
            SuffixKind::Field(name) => self.field(receiver, known, &name.text),
            SuffixKind::Link(link, function) => {
                let method = match link {
                    Link::Then => ".then",
                    Link::Catch => ".catch",
                    Link::Finally => ".finally",
                };
                let promise = if known.is(Type::PROMISE) {
                    receiver
                } else {
                    self.checked("asPromise", method, receiver)
                };
                promise.followed_by(&format!("{method}({})", self.arrow(function)))
            }
        }
    }

    fn field(&mut self, record: Code, known: Type, name: &str) -> Code {
        let is_of_errors = matches!(name, "name" | "message" | "code");
        if known.is(Type::PLAIN_OBJECT | Type::ERROR.when(is_of_errors)) && !names::is_inherited(name) {
            record.followed_by(&format!(".{name}"))
        } else {
            self.call_helper("getField", record, &[Code::string(name)])
        }
    }
}
