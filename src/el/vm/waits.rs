//! Where a promise was made, and what still waits for one when a traced run is over.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Vm;
use super::combinators::result_of;
use super::heap::Kind;
use super::promise::{Birth, Promise};
use super::value::Value;
use crate::el::bytecode::{FunctionKind, Op};
use crate::event_loop::process::{EndlessWait, Maker, Origin};
use crate::source::Span;

const MOST_FOLLOWED: usize = 100;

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
                let callee = match self.program.code[site as usize..] {
                    [Op::Builtin { builtin, .. }, ..] => builtin.name(),
                    [Op::Call { .. }, ref later @ ..] => match later.iter().find(|op| !matches!(op, Op::Nop))
                    {
                        Some(Op::Iterate { builtin, .. }) => builtin.name(),
                        _ => "",
                    },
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

    pub(super) fn waits_for_pending_promises(&self) -> Vec<EndlessWait> {
        let (pending, mut waits) = (self.pending_promises(), Vec::new());
        let followers = |&promise: &Promise| {
            let derived = promise.reactions().into_iter().filter_map(Value::promise);
            derived.filter(|derived| derived.block().is_none()).map(move |follower| (key(follower), promise))
        };
        let followed: FxHashMap<u64, Promise> = pending.iter().flat_map(followers).collect();
        // A promise that follows another is not to blame. Two may follow each other.
        let source = |promise: Promise| {
            let chain = std::iter::successors(Some(promise), |&promise| followed.get(&key(promise)).copied());
            chain.take(MOST_FOLLOWED).last().unwrap_or(promise)
        };
        for &promise in &pending {
            let source = source(promise);
            let maker = self.maker_of(source);
            let waiters = promise.reactions().into_iter().filter_map(|reaction| self.waiter(reaction));
            waits.extend(
                waiters.map(|waiter| Maker::never_settled(maker.as_ref(), waiter, source.is_locked())),
            );
        }
        waits
    }

    /// A promise comes before those that are derived from it.
    fn pending_promises(&self) -> Vec<Promise> {
        let queued =
            self.jobs.iter().map(|job| job.subject).filter(|job| job.pointee().kind() == Kind::Promise);
        let mut seen = FxHashSet::default();
        let mut is_new = |promise: &Promise| promise.is_pending() && seen.insert(key(*promise));
        let roots = self.promises.iter().flatten().copied().chain(queued).map(Value::known_promise);
        let (mut pending, mut next): (Vec<Promise>, usize) = (roots.filter(&mut is_new).collect(), 0);
        while let Some(reactions) = pending.get(next).map(|promise| promise.reactions()) {
            pending.extend(reactions.into_iter().filter_map(Value::promise).filter(&mut is_new));
            next += 1;
        }
        pending
    }

    /// `None` for a reaction that the program does not see, or no longer needs.
    fn waiter(&self, reaction: Value) -> Option<Origin> {
        let object = reaction.pointee();
        match object.kind() {
            Kind::Coroutine => Some(self.origin_of_coroutine(object)),
            Kind::Member => result_of(object)
                .is_pending()
                .then(|| self.origin_of_member(object, |name| format!("`{name}`"))),
            _ => reaction.known_promise().block().map(|block| self.origin_of_function(block)),
        }
    }
}

fn key(promise: Promise) -> u64 {
    Value::from(promise).bits()
}
