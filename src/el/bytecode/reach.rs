//! What a function's own code needs, for running it on another thread.

use super::{Constant, Op, Program};
use crate::source::Span;

pub(crate) enum Need {
    Function(u32),
    Global(u32),
    /// It schedules something, or otherwise acts on the process.
    TheLoop,
}

impl Program {
    /// Each with the instruction that shows it.
    pub fn needs_of(&self, entry: u32) -> impl Iterator<Item = (u32, Need)> {
        self.body_of(entry).filter_map(|(at, op)| {
            let need = match op {
                Op::Closure { entry, .. } | Op::Function { entry, .. } | Op::CallDirect { entry, .. } => {
                    Need::Function(entry)
                }
                Op::GetGlobal { global, .. } | Op::SetGlobal { global, .. } => Need::Global(global),
                Op::LoadConstant { constant, .. } => match self.constants[constant as usize] {
                    Constant::Function(entry) => Need::Function(entry),
                    Constant::Builtin(builtin) if builtin.needs_the_loop() => Need::TheLoop,
                    _ => return None,
                },
                Op::Builtin { builtin, .. } if builtin.needs_the_loop() => Need::TheLoop,
                Op::Await { .. }
                | Op::AsyncReturn { .. }
                | Op::AsyncThrow { .. }
                | Op::Tick { .. }
                | Op::Then { .. }
                | Op::Link { .. }
                | Op::Immediate { .. }
                | Op::Timeout { .. }
                | Op::Interval { .. }
                | Op::Request { .. }
                | Op::Listen { .. }
                | Op::ListenTo { .. } => Need::TheLoop,
                _ => return None,
            };
            Some((at, need))
        })
    }

    /// Where a function uses one of its captured variables, unless only functions inside it do.
    pub fn use_of_capture(&self, entry: u32, wanted: usize) -> Option<Span> {
        let uses = |op: Op| matches!(op, Op::GetCapturedCell { capture, .. } | Op::SetCapturedCell { capture, .. } if usize::from(capture) == wanted);
        self.body_of(entry).find(|&(_, op)| uses(op)).map(|(at, _)| self.spans[at as usize])
    }

    fn body_of(&self, entry: u32) -> impl Iterator<Item = (u32, Op)> {
        let after_header = (entry..).zip(self.code[entry as usize..].iter().copied()).skip(1);
        after_header.take_while(|(_, op)| !matches!(op, Op::Header { .. }))
    }
}
