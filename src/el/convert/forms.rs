//! Writes the scheduling forms, and the statements that act on their handles.

use super::Writer;
use super::code::{self, Code};
use super::types::Type;
use crate::el::syntax::ast::*;

impl Writer<'_> {
    pub(super) fn schedule(&mut self, schedule: &Schedule) -> Code {
        Code::atom(match schedule.form {
            Form::Tick => format!("process.nextTick({})", self.arrow(&schedule.body)),
            Form::Then => format!("Promise.resolve().then({})", self.arrow(&schedule.body)),
            Form::Immediate => format!("setImmediate({})", self.arrow(&schedule.body)),
            Form::Timeout => self.timer("setTimeout", "timeout", schedule),
            Form::Interval => self.timer("setInterval", "interval", schedule),
            Form::Read => {
                let path = self.expecting(Type::STRING, "asString", "read", &schedule.arguments[0]);
                let callback = self.error_first_callback(schedule);
                format!("{}.readFile({path}, \"utf8\", {callback})", self.helpers.require("fs"))
            }
            Form::Write => self.helped("writeTo", schedule),
            Form::Append => self.helped("appendTo", schedule),
            Form::Stat => self.helped("statOf", schedule),
            Form::Remove => self.helped("unlinkFile", schedule),
            Form::Listen => self.stream("listenOn", schedule),
            Form::Connect => self.stream("connectTo", schedule),
            Form::Work => {
                let call = code::commas(&self.exprs(&schedule.arguments));
                format!(
                    "{}([{call}], {})",
                    self.helpers.require("workOn"),
                    self.error_first_callback(schedule)
                )
            }
        })
    }

    fn helped(&mut self, helper: &'static str, schedule: &Schedule) -> String {
        let (arguments, callback) =
            (code::commas(&self.exprs(&schedule.arguments)), self.error_first_callback(schedule));
        // A failed write to a socket is its `error` event too, so without a `catch` it is not thrown.
        let catches = if schedule.form == Form::Write && schedule.catch.is_some() { ", true" } else { "" };
        format!("{}({arguments}, {callback}{catches})", self.helpers.require(helper))
    }

    fn stream(&mut self, helper: &'static str, schedule: &Schedule) -> String {
        let host = if schedule.arguments.len() == 1 { ", \"127.0.0.1\"" } else { "" };
        let (arguments, block) = (code::commas(&self.exprs(&schedule.arguments)), self.arrow(&schedule.body));
        let catch: String =
            schedule.catch.iter().map(|catch| format!(".on(\"error\", {})", self.arrow(catch))).collect();
        format!("{}({arguments}{host}, {block}){catch}", self.helpers.require(helper))
    }

    fn timer(&mut self, function: &str, keyword: &str, schedule: &Schedule) -> String {
        let delay = self.expecting(Type::PRIMITIVE, "asDelay", keyword, &schedule.arguments[0]);
        format!("{function}({}, {delay})", self.arrow(&schedule.body))
    }

    /// A form's block and its `catch` become one function, so each sees the other's parameter.
    fn error_first_callback(&mut self, Schedule { body, catch, .. }: &Schedule) -> String {
        let mut hidden_error = "error";
        for (one, other) in catch.iter().flat_map(|catch| [(body, catch), (catch, body)]) {
            for parameter in &one.parameters {
                if self.facts.is_mentioned(&parameter.text, other.span) {
                    self.names.set_apart(parameter);
                }
            }
        }
        if catch.iter().chain([body]).any(|block| self.facts.is_mentioned(hidden_error, block.span)) {
            hidden_error = "$error";
        }
        let named_error = catch.as_ref().and_then(|catch| catch.parameters.first());
        let error = named_error.map_or_else(|| hidden_error.to_owned(), |name| self.names.of(name));
        let result: String =
            body.parameters.iter().map(|name| format!(", {}", self.names.of(name))).collect();

        let block = self.braced(|this| match catch {
            Some(catch) => {
                let text =
                    format!("if ({error}) {} else {}", this.block(&catch.body), this.block(&body.body));
                this.line(&text)
            }
            None => this.line(&format!("if ({error}) throw {error};")) + &this.lines(&body.body),
        });
        format!("({error}{result}) => {block}")
    }

    pub(super) fn handle(&mut self, op: HandleOp, handle: &Expr) -> Code {
        let (keyword, wanted, check) = match op {
            HandleOp::Cancel => return self.cancel(handle),
            HandleOp::Ref => ("ref", Type::TIMER | Type::IMMEDIATE | Type::STREAM, "asReferable"),
            HandleOp::Unref => ("unref", Type::TIMER | Type::IMMEDIATE | Type::STREAM, "asReferable"),
            HandleOp::Refresh => ("refresh", Type::TIMER, "asTimer"),
        };
        self.expecting(wanted, check, keyword, handle).followed_by(&format!(".{keyword}()"))
    }

    fn cancel(&mut self, handle: &Expr) -> Code {
        let function = match self.facts.of(handle) {
            known if known.is(Type::TIMER | Type::NIL) => "clearTimeout",
            known if known.is(Type::IMMEDIATE | Type::NIL) => "clearImmediate",
            _ => self.helpers.require("cancel"),
        };
        Code::atom(format!("{function}({})", self.expr(handle)))
    }
}
