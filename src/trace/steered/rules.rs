//! Which of the loop's rules real Node has applied. That follows from a step's kind and from what came before it.

use super::notes;
use crate::event_loop::{Phase, Rule};
use crate::trace::{Kind, Step};

const OF_AN_ENDED_WORKER: &str = "MESSAGEPORT of an ended worker";

/// Why `step` was next. `earlier` is the last of its loop that has a row.
pub(super) fn applied_to(step: &notes::Step, earlier: Option<&Step>) -> Rule {
    let has_same_phase = earlier.is_some_and(|it| (it.turn, it.phase) == (step.turn, step.phase));
    let either = |first, later| if has_same_phase { later } else { first };
    match (step.kind.0, step.follows.map(|queue| queue.0), step.phase, &*step.class) {
        (Kind::Main, ..) => Rule::MainScript,
        (Kind::Tick, Some(Kind::Tick), ..) => Rule::TicksInOrder,
        (Kind::Tick, Some(Kind::Job), ..) => Rule::TicksAfterJobs,
        (Kind::Tick, ..) => Rule::TicksFirst,
        (Kind::Job, Some(Kind::Job), ..) => Rule::JobsInOrder,
        (Kind::Job, ..) => Rule::JobsAfterTicks,
        (Kind::Event, .., "beforeExit") => Rule::BeforeExit,
        (Kind::Event, .., "exit") => Rule::Exit,
        (Kind::Event, ..) => Rule::RejectionsLast,
        (_, _, Phase::Timers, _) => either(Rule::FirstTimer, Rule::SameTimersPass),
        (Kind::Immediate, ..) => either(Rule::FirstImmediate, Rule::SameBatch),
        (Kind::Close, ..) => Rule::ClosingHandles,
        (_, _, Phase::Close, _) => Rule::CancelledWrite,
        (_, _, Phase::Pending, _) => Rule::Pending,
        (_, _, Phase::Check, _) => Rule::NativeImmediate,
        (Kind::Pool, ..) => either(Rule::FirstRequest, Rule::SamePoll),
        (.., "MESSAGEPORT") => Rule::PortMessage,
        (.., OF_AN_ENDED_WORKER) => Rule::LastMessages,
        (.., "PROCESSWRAP" | "WORKER") => Rule::OffspringEnded,
        (.., "SIGNALWRAP" | "FSEVENTWRAP" | "STATWATCHER") => Rule::EventReported,
        _ => Rule::SocketReady,
    }
}

/// Those that have held other callbacks back since `earlier`, each with its turn.
pub(super) fn applied_before(step: &notes::Step, earlier: Option<&Step>) -> Vec<(Rule, u64)> {
    let rank = |phase| match phase {
        Phase::Main => 0,
        Phase::Timers => 1,
        Phase::Pending | Phase::Poll => 2,
        _ => 3,
    };
    let since = earlier.map_or((0, 0), |it| (it.turn, rank(it.phase)));
    // The latest turn in which the loop has left a phase, if that was after `earlier`.
    let left = |phase: Phase| {
        let turn = step.turn - u64::from(rank(step.phase) <= rank(phase));
        (turn > 0 && step.phase != Phase::Main && since <= (turn, rank(phase))).then_some(turn)
    };
    let leaves_poll =
        if step.kind.0 == Kind::Immediate { Rule::PollLeavesForImmediate } else { Rule::PollLeavesForTimer };
    let own: &[Rule] = match (step.kind.0, step.phase) {
        (Kind::Timer, _) => &[Rule::ListInOrder, Rule::ListsByExpiry],
        (Kind::Pool, _) => &[Rule::IoAsReported, Rule::RequestsAsTheyFinish],
        (Kind::Socket, _) if step.class == OF_AN_ENDED_WORKER => &[Rule::LastMessages],
        (Kind::Socket, _)
            if step.class == "MESSAGEPORT"
                && earlier.is_some_and(|it| it.rule == Some(Rule::PortMessage)) =>
        {
            &[Rule::PortMessage]
        }
        (Kind::Socket, Phase::Poll) => &[Rule::IoAsReported],
        _ => &[],
    };
    let passed = [(Rule::TimersNotDue, left(Phase::Timers)), (leaves_poll, left(Phase::Poll))];
    let passed = passed.into_iter().filter_map(|(rule, turn)| Some((rule, turn?)));
    passed.chain(own.iter().map(|&rule| (rule, step.turn))).collect()
}
