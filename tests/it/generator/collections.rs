//! Maps, chunks and assertions. None of it throws, but for an assertion that fails.

use super::{Generator, Kind};

impl Generator {
    pub(super) fn map_statement(&mut self) -> String {
        let Some(map) = self.known(Kind::Map).filter(|_| !self.one_in(6)) else {
            let entries =
                self.repeated(0..4, |this| format!("[{}, {}]", this.key(), this.value(1))).join(", ");
            let name = self.declare("table", Kind::Map);
            return format!("let {name} = newMap([{entries}])\nlog {name}");
        };
        match self.rng.u8(..8) {
            0..=1 => format!("{map}[{}] = {}", self.key(), self.value(1)),
            2 => format!("log {map}[{}], has({map}, {}), len({map})", self.key(), self.key()),
            3 => format!("log delete({map}, {}), keys({map})", self.key()),
            // Enough keys for a hash table, and enough gaps to close.
            4 => format!("for i in 0..{} {{ {map}[i % 2 ? i : str(i)] = i }}", self.rng.u8(..24)),
            5 => format!("for key, value in {map} {{ if len(str(value)) < 2 {{ delete({map}, key) }} }}"),
            6 => format!("log slice({}({map}), -4)", self.pick(&["values", "entries"])),
            _ => format!("log {map}"),
        }
    }

    fn key(&mut self) -> String {
        match self.rng.u8(..3) {
            0 => self
                .pick(&["nil", "0 / 0", "-0", "0", "\"0\"", "3", "true", "len", "[]", "\"__proto__\""])
                .to_owned(),
            _ => self.value(0),
        }
    }

    pub(super) fn chunk_statement(&mut self) -> String {
        let Some(chunk) = self.known(Kind::Chunk).filter(|_| !self.one_in(6)) else {
            let parts = self.repeated(0..4, Self::bytes).join(", ");
            let name = self.declare("bytes", Kind::Chunk);
            return format!("let {name} = toChunk([{parts}])\nlog {name}, len({name})");
        };
        match self.rng.u8(..5) {
            0..=1 => format!("{chunk} = concat(slice({chunk}, -20), {})", self.bytes()),
            2 => format!(
                "log slice({chunk}, {}, {}), {chunk}[{}]",
                self.offset(),
                self.offset(),
                self.offset()
            ),
            3 => format!("log indexOf({chunk}, {}, {})", self.bytes(), self.offset()),
            _ => format!("log includes({chunk}, {}), [{chunk}], `${{{chunk}}}`", self.bytes()),
        }
    }

    /// What can be a part of a chunk. Some of it is no whole character.
    pub(super) fn bytes(&mut self) -> String {
        let parts = [
            r#""""#,
            r#""é""#,
            r#""a\r\n""#,
            r#""\n""#,
            r#""😀\r""#,
            "10",
            "195",
            "169",
            "255",
            r#"slice(toChunk("☕"), 0, 2)"#,
            r#"slice(toChunk("☕\n"), 2)"#,
        ];
        self.pick(&parts).to_owned()
    }

    pub(super) fn offset(&mut self) -> String {
        if self.one_in(3) { self.number(1) } else { self.rng.i8(-5..8).to_string() }
    }

    pub(super) fn field_name(&mut self) -> &'static str {
        self.pick(&["a", "a", r#""a""#, r#""max-age""#, "'1'", r##""#""##, r#""toString""#, r#""é\n""#, "''"])
    }

    /// Something for `for key, value in`.
    pub(super) fn few_entries(&mut self) -> String {
        let (a, b) = (self.value(1), self.value(0));
        match self.rng.u8(..3) {
            0 => format!("{{b: {a}, {}: {b}}}", self.field_name()),
            1 => format!("newMap([[{a}, {b}], [{}, 1]])", self.key()),
            _ => format!("[{a}, {b}]"),
        }
    }

    pub(super) fn assertion(&mut self) -> String {
        let (a, b, message) = (self.value(1), self.value(1), self.pick(&["", "", ", \"why\"", ", [1]"]));
        match self.rng.u8(..5) {
            0 => format!("assert({a}{message})"),
            1 => format!("assertEqual({a}, {b}{message})"),
            2 => format!(
                "assertEqual([{{x: 1, y: {a}}}, {b}], [{{y: {a}, x: 1}}, {}]{message})",
                self.value(0)
            ),
            3 => format!("assertEqual(toChunk([{}]), toChunk([{}]))", self.bytes(), self.bytes()),
            _ => format!("assertEqual({}, {}{message})", self.few_entries(), self.few_entries()),
        }
    }
}
