//! Writes assignments.

use super::code::Code;
use super::expressions::{agrees, spelling};
use super::statements::terminated;
use super::types::Type;
use super::{Writer, names};
use crate::el::syntax::ast::*;

impl Writer<'_> {
    pub(super) fn assignment(&mut self, target: &Target, op: Option<BinaryOp>, value: &Expr) -> String {
        let (object, key) = match target {
            Target::Variable(name) => return self.variable_assignment(name, op, value),
            Target::Field(object, name) => (object, Key::Field(&name.text)),
            Target::Index(object, index) => (object, Key::Index(index)),
        };
        let is_key_repeatable = !matches!(key, Key::Index(index) if !self.is_repeatable(index));
        if op.is_none() || (self.is_repeatable(object) && is_key_repeatable) {
            return self.member_assignment(object, key, op, value, &mut |_, code| code);
        }
        // An update names its target twice, but must evaluate it once.
        self.braced(|this| {
            let mut constants = Vec::new();
            let update = this.member_assignment(object, key, op, value, &mut |name, code| {
                constants.push(format!("{name} = {code}"));
                Code::atom(name)
            });
            this.line(&format!("const {};", constants.join(", "))) + &this.line(&update)
        })
    }

    fn variable_assignment(&mut self, name: &Name, op: Option<BinaryOp>, value: &Expr) -> String {
        let known = self.facts.of_binding(self.resolution.binding(name));
        let name = self.names.of(name);
        match op {
            None => format!("{name} = {};", self.expr(value)),
            Some(op) if agrees(op, known, self.facts.of(value)) => {
                format!("{name} {}= {};", spelling(op).0, self.expr(value))
            }
            Some(op) => format!("{name} = {};", self.binary(Code::atom(&name), known, op, value)),
        }
    }

    /// `hold` may swap the code of the object and of the index for the name that it is offered.
    fn member_assignment(
        &mut self,
        object: &Expr,
        key: Key,
        op: Option<BinaryOp>,
        value: &Expr,
        hold: &mut dyn FnMut(&str, Code) -> Code,
    ) -> String {
        let is_plain = self.facts.of(object).is(Type::PLAIN_OBJECT);
        let object = hold("$target", self.expr(object));
        let (getter, setter, key) = match key {
            Key::Field(name) if is_plain && !names::is_inherited(name) => {
                let field = object.followed_by(&format!(".{name}"));
                let value = self.updated(|_| field.clone(), op, value);
                return terminated(format!("{field} = {value}"));
            }
            Key::Field(name) => ("getField", "setField", Code::string(name)),
            Key::Index(index) => ("getIndex", "setIndex", hold("$index", self.expr(index))),
        };
        let old = |this: &mut Self| this.call_helper(getter, object.clone(), std::slice::from_ref(&key));
        let value = self.updated(old, op, value);
        terminated(self.call_helper(setter, object, &[key, value]))
    }

    fn updated(&mut self, old: impl FnOnce(&mut Self) -> Code, op: Option<BinaryOp>, value: &Expr) -> Code {
        let Some(op) = op else { return self.expr(value) };
        let old = old(self);
        self.binary(old, Type::ANY, op, value)
    }
}

#[derive(Clone, Copy)]
enum Key<'a> {
    Field(&'a str),
    Index(&'a Expr),
}
