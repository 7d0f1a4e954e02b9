//! Bytecode as text, each run of instructions under the source line that it came from.

use std::fmt::{self, Write};

use super::{Constant, FunctionInfo, FunctionKind, Op, Program};

impl fmt::Display for FunctionKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Main => formatter.write_str("the main script"),
            Self::Named(name) => write!(formatter, "fn {name}"),
            Self::Anonymous => formatter.write_str("an anonymous fn"),
            Self::Block(words) => write!(formatter, "the `{words}` block"),
            Self::Builtin(builtin) => write!(formatter, "the built-in `{}`", builtin.name()),
            Self::Test(name) => write!(formatter, "the test {name:?}"),
            Self::MainFailure => formatter.write_str("throwing the main script's error"),
        }
    }
}

impl Program {
    /// Lists the functions from entry `from` on, in source order.
    pub fn disassemble(&self, from: u32) -> String {
        self.list_all(self.functions.iter().filter(|function| function.entry >= from).collect())
    }

    /// Lists the script that was compiled last, if there is one.
    pub fn disassemble_latest(&self) -> Option<String> {
        let (_, earlier) = self.functions.split_last()?;
        let previous = earlier.iter().rfind(|function| function.kind == FunctionKind::Main);
        Some(self.disassemble(previous.map_or(0, |main| main.entry + 1)))
    }

    /// Lists the latest function of this name, if there is one, and those inside it.
    pub fn disassemble_named(&self, name: &str) -> Option<String> {
        let kind = FunctionKind::Named(name.to_owned());
        let outer = self.functions.iter().rfind(|function| function.kind == kind)?.span;
        let inside = |f: &&FunctionInfo| {
            f.kind != FunctionKind::Main && (outer.start..outer.end).contains(&f.span.start)
        };
        Some(self.list_all(self.functions.iter().filter(inside).collect()))
    }

    fn list_all(&self, mut functions: Vec<&FunctionInfo>) -> String {
        functions.sort_by_key(|function| (function.span.start, function.kind != FunctionKind::Main));
        let mut text = String::new();
        for function in functions {
            // Writing to a string cannot fail.
            _ = self.list(function, &mut text);
        }
        text
    }

    fn list(&self, function: &FunctionInfo, text: &mut String) -> fmt::Result {
        let line_of = |offset: u32| self.sources.locate(offset).line;
        let separator = if text.is_empty() { "" } else { "\n" };
        writeln!(text, "{separator}{} ({})", function.kind, self.place(function.span))?;
        let mut last_line = 0;
        for (at, &op) in (function.entry..).zip(&self.code[function.entry as usize..]) {
            if at > function.entry && matches!(op, Op::Header { .. }) {
                break;
            }
            let line = line_of(self.spans[at as usize].start);
            let label = if std::mem::replace(&mut last_line, line) == line {
                String::new()
            } else {
                line.to_string()
            };
            let debug = format!("{op:?}").replace(": ", "=").replace([',', '{', '}'], "");
            let (name, operands) = debug.split_once(' ').unwrap_or((&debug, ""));
            let row =
                format!("{label:>6} {at:>6}  {name:<20}{:<36}{}", operands.trim(), self.comment(at, op));
            writeln!(text, "{}", row.trim_end())?;
        }
        Ok(())
    }

    fn comment(&self, at: u32, op: Op) -> String {
        let function = |entry: u32| self.function_at(entry).map(|f| f.kind.to_string()).unwrap_or_default();
        let words = match op {
            Op::LoadConstant { constant, .. } => match &self.constants[constant as usize] {
                Constant::Number(number) => ryu_js::Buffer::new().format(*number).to_owned(),
                Constant::Text(text) => format!("{text:?}"),
                Constant::Function(entry) => format!("{} at {entry}", function(*entry)),
                Constant::Builtin(builtin) => builtin.name().to_owned(),
            },
            Op::Closure { entry, .. } | Op::Function { entry, .. } | Op::CallDirect { entry, .. } => {
                function(entry)
            }
            Op::GetField { field, .. } | Op::SetField { field, .. } | Op::Field { field, .. } => {
                self.fields[usize::from(field)].clone()
            }
            Op::GetGlobal { .. } | Op::SetGlobal { .. } | Op::InitGlobal { .. } | Op::GetCapture { .. } => {
                self.sources.text(self.spans[at as usize]).to_owned()
            }
            _ => match op.offset() {
                Some(offset) => format!("to {}", at.saturating_add_signed(1 + offset)),
                None => return String::new(),
            },
        };
        format!(" # {words}")
    }
}
