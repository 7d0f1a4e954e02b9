//! Expressions that schedule nothing.

use super::{Generator, Kind};

impl Generator {
    pub(super) fn number(&mut self, depth: u8) -> String {
        let number = match self.rng.u8(..if depth == 0 { 5 } else { 15 }) {
            0..=1 => self.known(Kind::Counter),
            2 => self.known(Kind::Index),
            3 => self.known(Kind::Record).map(|record| format!("{record}.n")),
            4 => None,
            5..=8 => {
                let (left, right) = (self.number(depth - 1), self.number(depth - 1));
                let operation =
                    format!("{left} {} {right}", self.pick(&["+", "+", "-", "-", "*", "*", "/", "%"]));
                Some(format!("({operation})"))
            }
            9 => Some(format!(
                "{}({})",
                self.pick(&["floor", "abs", "-", "ceil", "round", "trunc", "exp", "ln", "log2", "log10"]),
                self.number(depth - 1)
            )),
            10 => Some(format!(
                "{}({}, {})",
                self.pick(&["min", "max", "pow"]),
                self.number(depth - 1),
                self.number(0)
            )),
            11 => Some(format!("({} ? {} : {})", self.value(0), self.number(depth - 1), self.number(0))),
            12 => Some(format!("round({}, {})", self.number(depth - 1), self.rng.u8(..4))),
            13 => self.known(Kind::List).map(|list| format!("indexOf({list}, {})", self.value(0))),
            _ => self.known(Kind::List).map(|list| format!("len({list})")),
        };
        number.unwrap_or_else(|| {
            self.pick(&["0", "1", "1", "2", "3", "7", "10", "0.5", "2147483647"]).to_owned()
        })
    }

    pub(super) fn condition(&mut self, depth: u8) -> String {
        match self.rng.u8(..if depth == 0 { 3 } else { 6 }) {
            0..=2 => format!(
                "{} {} {}",
                self.number(1),
                self.pick(&["<", "<=", ">", ">=", "==", "!="]),
                self.number(1)
            ),
            3 => format!("!({})", self.value(depth - 1)),
            _ => format!("{} {} {}", self.condition(depth - 1), self.pick(&["&&", "||"]), self.condition(0)),
        }
    }

    /// Any value. Evaluating it never throws.
    pub(super) fn value(&mut self, depth: u8) -> String {
        let value = match self.rng.u8(..if depth == 0 { 7 } else { 16 }) {
            0..=2 => self.known(Kind::Value),
            3..=4 => None,
            5..=6 => Some(self.pick(&["nil", "true", "false", r#""""#, r#""%d é""#, r#""12""#]).to_owned()),
            7 => Some(format!("[{}]", self.repeated(0..3, |this| this.value(depth - 1)).join(", "))),
            8 => Some(format!("{{a: {}, b: {}}}", self.value(depth - 1), self.value(0))),
            9 => Some(format!("(\"s\" + {})", self.value(depth - 1))),
            10 => Some(format!(
                "({} {} {})",
                self.value(depth - 1),
                self.pick(&["&&", "||", "=="]),
                self.value(0)
            )),
            11..=12 => Some(format!("`<${{{}}} \\${{$}}{{${{{}}}`", self.value(depth - 1), self.value(0))),
            13 => Some(format!(
                "({} ? {} : {})",
                self.condition(depth - 1),
                self.value(depth - 1),
                self.value(0)
            )),
            14 => Some(format!("fixed({}, {})", self.number(depth), self.rng.u8(..5))),
            _ => Some(format!("({})", self.condition(depth - 1))),
        };
        value.unwrap_or_else(|| self.number(depth))
    }

    pub(super) fn reason(&mut self) -> String {
        let label = self.fresh("bad");
        if self.one_in(2) { format!("error(\"{label}\")") } else { format!("\"{label}\"") }
    }

    /// An operation on operands of any kind, which may well throw.
    pub(super) fn gamble(&mut self) -> String {
        let (a, b) = (self.value(1), self.value(1));
        match self.rng.u8(..19) {
            // Its later lines have the places of the JavaScript on Node.
            18 => format!("split(stackOf({}), \"\\n\")[0]", if self.one_in(2) { self.reason() } else { a }),
            14 => format!("{}({a})", self.pick(&["toChunk", "newMap", "newMap", "len", "values"])),
            15 => format!(
                "indexOf({}, {a}, {b})",
                self.pick(&["toChunk('12')", "'12'", "[nil, 1]", "newMap()"])
            ),
            16 => format!("{}(toChunk({a} || 0), {b})", self.pick(&["concat", "slice", "includes", "has"])),
            17 => format!("fn() {{ for key, value in {a} {{ log key, value }} }}()"),
            0..=2 => format!("{a} {} {b}", self.pick(&["+", "+", "-", "*", "/", "%", "<", ">="])),
            3 => format!("({a})[{b}]"),
            4 => {
                format!("({a}).{}", self.pick(&["a", "message", "length", "stack", "errors", "constructor"]))
            }
            5 => format!("{}({a}, {b})", self.pick(&["slice", "join", "split", "min"])),
            8..=9 => format!(
                "{}({a})",
                self.pick(&["sort", "sum", "trim", "values", "entries", "typeOf", "toJson", "parseJson"])
            ),
            10..=11 => format!(
                "{}({a}, {b})",
                self.pick(&["concat", "includes", "has", "startsWith", "fixed", "round", "toJson", "map"])
            ),
            12 => format!(
                "{}([{a}, {b}], {})",
                self.pick(&["map", "sort", "sortBy", "every"]),
                self.pick(&["len", "str", "max", "round", "sort"])
            ),
            13 => format!(
                "parseJson(slice(toJson([{a}, {b}]), {}))",
                self.pick(&["0", "1", "0, -1", "1, -1", "0, 4"])
            ),
            _ => format!("{}({a})", self.pick(&["len", "keys", "str", "num", "floor", "error", "-"])),
        }
    }
}
