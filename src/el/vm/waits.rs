//! Where a promise was made, and what still waits for one when a traced run is over.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Vm;
use super::combinators::result_of;
use super::heap::Kind;
use super::promise::{Birth, Promise};
use super::value::Value;
use crate::el::bytecode::{FunctionKind, Op};
use crate::event_loop::process::{EndlessWait, Maker};
use crate::source::Span;

impl Vm {
    #[cold]
    pub(super) fn watch_promise(&mut self, promise: Promise) {
        let Some(promises) = &mut self.promises else { return };
        if promises.len() == promises.capacity() {
            promises.retain(|promise| promise.known_promise().is_pending());
            promises.reserve(promises.len());
        }
        promises.push(promise.into());
    }

    pub(super) fn maker_of(&self, promise: Promise) -> Option<Maker> {
        let (callee, span) = match promise.birth()? {
            Birth::Link(entry) => {
                match self.program.function_at(entry).map(|block| (&block.kind, block.span))? {
                    (FunctionKind::Block(link), span) => (link.trim_start_matches('.'), span),
                    _ => return None,
                }
            }
            Birth::Instruction(site) => {
                // The prelude has no place in the source.
                self.program.function_at(site)?;
                let callee = match self.program.code[site as usize] {
                    Op::Builtin { builtin, .. } => builtin.name(),
                    _ => "",
                };
                (callee, self.program.spans[site as usize])
            }
        };
        let first_line = self.program.sources.text(span).lines().next().unwrap_or_default();
        Some(Maker {
            callee: callee.to_owned(),
            span: Span::new(span.start, span.start + first_line.len() as u32),
        })
    }

    /// A wait comes before those that follow from it.
    pub(super) fn waits_for_pending_promises(&self) -> Vec<EndlessWait> {
        let queued =
            self.jobs.iter().map(|job| job.subject).filter(|job| job.pointee().kind() == Kind::Promise);
        let roots = self.promises.iter().flatten().copied().chain(queued);
        let mut unseen: VecDeque<_> = roots.map(|root| (root.known_promise(), None)).collect();
        let (mut seen, mut waits) = (FxHashSet::default(), Vec::new());
        while let Some((promise, followed)) = unseen.pop_front() {
            if !promise.is_pending() || !seen.insert(Value::from(promise).bits()) {
                continue;
            }
            // The wrapper of an `await` has no maker of its own.
            let maker = self.maker_of(promise).or(followed);
            for reaction in promise.reactions() {
                let waiter = match reaction.pointee().kind() {
                    Kind::Coroutine => Some(self.origin_of_coroutine(reaction.pointee())),
                    // The loser of a race holds nothing up.
                    Kind::Member => result_of(reaction.pointee())
                        .is_pending()
                        .then(|| self.origin_of_member(reaction.pointee(), |name| format!("`{name}`"))),
                    _ => {
                        unseen.push_back((reaction.known_promise(), maker.clone()));
                        reaction.known_promise().block().map(|block| self.origin_of_function(block))
                    }
                };
                waits.extend(
                    waiter.map(|waiter| Maker::never_settled(maker.as_ref(), waiter, promise.is_locked())),
                );
            }
        }
        waits
    }
}
