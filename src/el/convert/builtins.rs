//! The built-in functions: what each gives, and how to call it in JavaScript.

use super::Writer;
use super::code::{self, Code, Precedence};
use super::types::Type;
use crate::el::builtin::Builtin::{self, *};
use crate::el::syntax::ast::{Expr, ExprKind};

/// The type of a call's result, given its first argument and the items of that.
pub(super) fn result_of(builtin: Builtin, first: Type, items: Type) -> Type {
    match builtin {
        Len | Push | Num | Floor | Abs | Sqrt | Min | Max | Random | Now => Type::NUMBER,
        Ceil | Round | Trunc | Pow | Exp | Ln | Log2 | Log10 | Insert | Sum | IndexOf | FindIndex => {
            Type::NUMBER
        }
        Includes | SomeItem | Every | StartsWith | EndsWith | Has | Delete => Type::BOOLEAN,
        Pop | Shift | RemoveAt | Find => items | Type::NIL,
        Slice => first,
        Join | Str | Fixed | Trim | Upper | Lower | Replace | Repeat | PadStart | PadEnd | TypeOf
        | ToJson => Type::STRING,
        Range => Type::list_of(Type::NUMBER),
        Reverse | Filter | Sort | SortBy => Type::list_of(items),
        Map | Values | Entries => Type::LIST,
        Concat => Type::LIST.when(first.may_be(Type::LIST)) | Type::CHUNK.when(first.may_be(Type::CHUNK)),
        NewMap => Type::MAP,
        ToChunk => Type::CHUNK,
        Env => Type::STRING | Type::NIL,
        StackOf => Type::STRING,
        LogError | WriteStdout | WriteStderr | Assert | AssertEqual => Type::NIL,
        ListFolder | ReadLine => Type::PROMISE,
        Reduce | ParseJson => Type::ANY,
        Keys if first.may_be(Type::MAP) => Type::LIST,
        Split | Keys | Args => Type::list_of(Type::STRING),
        Error => Type::ERROR,
        Exit | ExitCode | End | Destroy | Close | Pause | Resume => Type::NIL,
        Deferred => Type::DEFERRED,
        Resolve | Reject | All | Race | Any | AllSettled | Sleep | NextImmediate => Type::PROMISE,
        ReadFile | WriteFile | AppendFile | StatFile | RemoveFile | RunWork => Type::PROMISE,
    }
}

/// The helper that does the whole job, checks included. It has the built-in's own name, unless
/// programs often want that name for a variable.
pub(super) fn helper_of(builtin: Builtin) -> &'static str {
    match builtin {
        Str => "show",
        Error => "makeError",
        Resolve => "promiseResolve",
        Reject => "promiseReject",
        End => "endSocket",
        Destroy => "destroySocket",
        Close => "closeServer",
        Pause => "pauseSocket",
        Resume => "resumeSocket",
        Range => "rangeOf",
        Sum => "sumOf",
        Values => "valuesOf",
        Entries => "entriesOf",
        Map => "mapList",
        Filter => "filterList",
        Reduce => "reduceList",
        Find => "findItem",
        SomeItem => "someItem",
        Every => "everyItem",
        Upper => "toUpper",
        Lower => "toLower",
        Fixed => "toFixed",
        Round => "roundTo",
        Delete => "deleteField",
        Args => "programArguments",
        Env => "environmentVariable",
        _ => builtin.name(),
    }
}

/// The function of JavaScript's own that does the same when every argument has the type beside it.
fn native_function(builtin: Builtin) -> Option<(&'static str, Type)> {
    Some(match builtin {
        Str => ("String", Type::PRINTABLE),
        Num => ("Number", Type::PRIMITIVE),
        Floor => ("Math.floor", Type::NUMBER),
        Ceil => ("Math.ceil", Type::NUMBER),
        Trunc => ("Math.trunc", Type::NUMBER),
        Abs => ("Math.abs", Type::NUMBER),
        Sqrt => ("Math.sqrt", Type::NUMBER),
        Min => ("Math.min", Type::NUMBER),
        Max => ("Math.max", Type::NUMBER),
        Random => ("Math.random", Type::ANY),
        Error => ("new Error", Type::PRINTABLE),
        Resolve => ("Promise.resolve", Type::ANY),
        Reject => ("Promise.reject", Type::ANY),
        All => ("Promise.all", Type::LIST),
        Race => ("Promise.race", Type::LIST),
        _ => return None,
    })
}

impl Writer<'_> {
    pub(super) fn builtin_call(&mut self, builtin: Builtin, arguments: &[Expr]) -> Code {
        if let Some((subject, rest)) = arguments.split_first()
            && let Some(member) = self.native_member(builtin, self.facts.of(subject), rest)
        {
            return self.expr(subject).followed_by(&member);
        }
        let all_are = |wanted| arguments.iter().all(|argument| self.facts.of(argument).is(wanted));
        let callee = match native_function(builtin) {
            Some((native, wanted)) if all_are(wanted) => native,
            _ if builtin == Round && arguments.len() == 1 && all_are(Type::NUMBER) => "Math.round",
            _ if builtin == Exit && arguments.iter().all(is_exit_code) => "process.exit",
            _ => self.helpers.require(helper_of(builtin)),
        };
        Code::new(format!("{callee}({})", code::commas(&self.exprs(arguments))), Precedence::Postfix)
    }

    /// The property or method call that does the same on a first argument of that type.
    fn native_member(&mut self, builtin: Builtin, subject: Type, rest: &[Expr]) -> Option<String> {
        match builtin {
            Len if subject.is(Type::LIST | Type::STRING) => Some(".length".to_owned()),
            Push | Pop | Shift if subject.is(Type::LIST) => {
                Some(format!(".{}({})", builtin.name(), code::commas(&self.exprs(rest))))
            }
            Reverse if subject.is(Type::LIST) => Some(".reverse()".to_owned()),
            Trim if subject.is(Type::STRING) => Some(".trim()".to_owned()),
            Upper if subject.is(Type::STRING) => Some(".toUpperCase()".to_owned()),
            Lower if subject.is(Type::STRING) => Some(".toLowerCase()".to_owned()),
            _ => None,
        }
    }
}

fn is_exit_code(argument: &Expr) -> bool {
    matches!(argument.kind, ExprKind::Number(code) if code.fract() == 0.0 && code < 256.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_builtin_has_a_helper() {
        for &builtin in Builtin::ALL {
            assert!(
                crate::el::convert::helpers::names().any(|name| name == helper_of(builtin)),
                "{builtin:?}"
            );
        }
    }
}
