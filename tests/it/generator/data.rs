//! Statements that build and change lists, records and strings, and never throw.
//!
//! None of the three is ever stored in another, so what they print grows only in step with the work.

use super::{Generator, Kind};

impl Generator {
    pub(super) fn data_statement(&mut self) -> String {
        if self.one_in(3) {
            return if self.one_in(2) { self.map_statement() } else { self.chunk_statement() };
        }
        let kind = [Kind::List, Kind::Record, Kind::Text][self.rng.usize(..3)];
        let Some(name) = self.known(kind).filter(|_| !self.one_in(5)) else { return self.new_data(kind) };
        match kind {
            Kind::List => self.list_statement(&name),
            Kind::Record => self.record_statement(&name),
            _ => self.text_statement(&name),
        }
    }

    fn new_data(&mut self, kind: Kind) -> String {
        let (stem, value) = match kind {
            Kind::List => ("list", format!("[{}]", self.repeated(0..4, |this| this.value(1)).join(", "))),
            Kind::Record => {
                ("record", format!("{{{}: {}, n: {}}}", self.field_name(), self.value(1), self.number(1)))
            }
            _ => ("text", format!("str({})", self.value(2))),
        };
        let name = self.declare(stem, kind);
        format!("let {name} = {value}\nlog {name}")
    }

    fn list_statement(&mut self, list: &str) -> String {
        match self.rng.u8(..14) {
            0..=1 => format!("push({list}, {})", self.value(1)),
            2 => format!("{list}[min({}, len({list}))] = {}", self.rng.u8(..4), self.value(1)),
            3 => format!("log {}({list})", self.pick(&["pop", "shift"])),
            4 => format!("log {list}[{}]", self.number(1)),
            5 => format!("log join(slice({list}, {}, {}), \"|\")", self.number(1), self.number(0)),
            7 => format!("insert({list}, min({}, len({list})), {})", self.rng.u8(..4), self.value(1)),
            8 => format!("log removeAt(reverse({list}), {})", self.number(1)),
            9 => format!("log toJson(sortBy({list}, str), {})", self.rng.u8(..2)),
            10 => {
                let order = self.pick(&["len(str(a)) - len(str(b))", "str(a) < str(b) ? 1 : -1", "1"]);
                format!("log sort(slice({list}, -6), fn(a, b) {{ log a, b; return {order} }})")
            }
            13 => format!("log indexOf({list}, {}, {})", self.value(0), self.offset()),
            11..=12 => self.scoped(|this| {
                let (item, index) = (this.declare("item", Kind::Value), this.declare("i", Kind::Index));
                let function = this.pick(&["map", "filter", "find", "findIndex", "some", "every"]);
                format!(
                    "log {function}(slice({list}, -4), fn({item}, {index}) {{ return {} }})",
                    this.value(2)
                )
            }),
            _ => {
                let (i, sum) = (self.fresh("i"), self.fresh("sum"));
                let step = format!("{sum} = ({sum} * 31 + len(str({list}[{i}]))) % 1009");
                format!("let {sum} = 0\nfor {i} in 0..len({list}) {{ {step} }}\nlog {sum}")
            }
        }
    }

    fn record_statement(&mut self, record: &str) -> String {
        match self.rng.u8(..8) {
            0..=1 => {
                format!("{record}.n {} {}", self.pick(&["=", "+=", "-=", "*=", "/=", "%="]), self.number(1))
            }
            2 => format!("{record}.{} = {}", self.pick(&["a", "b", "valueOf"]), self.value(1)),
            3 => format!("{record}[str({})] = {}", self.number(0), self.value(0)),
            5 => format!(
                "log delete({record}, {}), has({record}, \"a\")",
                self.pick(&["\"a\"", "\"valueOf\"", "\"1\""])
            ),
            6 => format!("log entries({record}), values({record})"),
            7 => format!("log parseJson(toJson({record}, {}))", self.rng.u8(..3)),
            _ => format!("log {record}, keys({record})"),
        }
    }

    fn text_statement(&mut self, text: &str) -> String {
        match self.rng.u8(..9) {
            8 => {
                let wanted = self.pick(&["\"\"", "\"é\"", "\"😀\"", "\"1\""]);
                format!("log indexOf(\"😀é1😀\" + {text}, {wanted}, {})", self.offset())
            }
            0..=1 => format!("{text} += {}", self.value(1)),
            2 => format!("{text} = slice({text} + \"😀é\", {})", self.pick(&["1", "-2", "-9"])),
            3 => format!("log {text}[{}], len({text}), {text} < \"s\"", self.number(1)),
            5 => format!("log {}(slice({text}, -9))", self.pick(&["trim", "upper", "lower"])),
            6 => {
                format!("log replace(slice({text}, -9), {}, \"$&\")", self.pick(&["\"\"", "\"1\"", "\"é\""]))
            }
            7 => format!(
                "log {}(slice({text}, -3), {}, \"-😀\")",
                self.pick(&["padStart", "padEnd"]),
                self.rng.u8(..9)
            ),
            _ => format!("log slice(split({text}, {}), -3)", self.pick(&["\"\"", "\"1\"", "\", \""])),
        }
    }
}
