//! Every order that a program can print.
//!
//! The search runs the ordinary loop on a `world` that makes a choice wherever Node's could go several
//! ways, and copies the loop between steps. The guest is run only for a `history` that is new.

#[cfg(test)]
mod brute_force;
mod causes;
mod deadline;
mod dive;
mod effect;
mod history;
mod link;
mod node10;
mod orders;
mod outcome;
mod parallel;
mod replay;
mod search;
mod state;
mod timing;
mod token;
mod world;

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use outcome::{Outcome, Uncaught};
pub(crate) use replay::{Replay, replay_with_journal};
pub(crate) use token::Token;
pub(crate) use world::{Act, Departure, Journal, Moment, Plan, PointKind};

use crate::event_loop::process::{Capture, Launch, Process, Runner, Stop, Stream};
use crate::event_loop::{Loop, Profile, Scheduler};
use crate::host::costs::MS;
use crate::host::{Files, SimulatedHost};
use crate::limits::Interrupt;
use crate::limits::{Count, Limits};
use crate::source::error::Error;
use crate::source::remedy::Remedy;
use crate::system::Instant;
use deadline::Deadline;
use history::History;
use link::{Link, Linked};
use parallel::in_parallel;
use search::{MOST_ORDERS, Search};
use world::{Timeline, World};

/// After the time limit, how long may go into the tokens and the causes of what was found.
const GRACE: Duration = Duration::from_millis(600);

#[derive(Clone)]
pub(crate) struct Setup {
    pub profile: Profile,
    pub pool_threads: usize,
    pub limits: Limits,
    pub search_threads: usize,
    pub time_limit: Duration,
    pub longest_stall_ms: Option<u64>,
    /// Looks only for a schedule that prints this.
    pub wanted_output: Option<String>,
    /// Ends the search early, as its time limit does.
    pub interrupt: Interrupt,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Progress {
    pub orders: usize,
    pub schedules: u64,
}

pub(crate) struct Report {
    pub profile: Profile,
    /// That of `--virtual` first, if it is among them. Then the least demanding first.
    pub orders: Vec<Order>,
    /// Why there may be more.
    pub gaps: Vec<Gap>,
    pub longest_stall_ms: Option<u64>,
    pub schedules: u64,
    /// The user ended the search.
    pub was_interrupted: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Order {
    pub outcome: Outcome,
    pub need: Need,
    pub stall_ms: u64,
    pub token: Token,
    pub causes: Vec<String>,
}

/// What it takes for an order to happen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    Usual,
    /// Just luck: no stall of as much as a millisecond.
    Nothing,
    FasterMachine,
    Stall,
}

/// Something that a search has not covered.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Gap {
    /// evloop had to stop the usual run, with this report.
    Stopped(Arc<str>),
    Time,
    Memory,
    Orders,
    /// A run was stopped at a limit.
    Cut,
    /// An unusual run needs what is not modelled, as this report says.
    Refused(Arc<str>),
    /// With words for where, if that is known.
    ReadsTheClock(Option<String>),
    Random,
    LargeWrite,
    Strayed,
    /// The program meets a difference from Node.
    Caveat {
        words: Arc<str>,
        only_changes_text: bool,
    },
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Stopped(report) => {
                return write!(formatter, "even the usual run had to be stopped:\n\n{report}");
            }
            Self::Time => return write!(formatter, "it ran out of time ({})", Remedy::LongerSearch),
            Self::Memory => return write!(formatter, "it ran out of memory ({})", Remedy::LargerSearch),
            Self::Orders => return write!(formatter, "it stopped at {} orders", Count(MOST_ORDERS as u64)),
            Self::Cut => "a run was cut short, at a limit",
            Self::Refused(report) => return write!(formatter, "a run had to be stopped:\n\n{report}"),
            Self::ReadsTheClock(place) => {
                let place = place.as_ref().map(|place| format!(" {place}")).unwrap_or_default();
                return write!(
                    formatter,
                    "the program reads the clock{place}, and not every value was tried"
                );
            }
            Self::Random => "the program uses random numbers, and only one sequence was tried",
            Self::LargeWrite => "the system can split a large write to a socket in more ways than were tried",
            Self::Strayed => "the program did something else when it was given the same steps again",
            Self::Caveat { words, .. } => words,
        })
    }
}

impl Report {
    /// For a search that could not even be asked what it had found.
    pub fn out_of_time(setup: &Setup, was_interrupted: bool) -> Self {
        let Setup { profile, longest_stall_ms, .. } = *setup;
        Self {
            profile,
            orders: Vec::new(),
            gaps: vec![Gap::Time],
            longest_stall_ms,
            schedules: 0,
            was_interrupted,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty()
    }

    /// Whether Node can give no other order, though it may print some line in other words.
    pub fn has_every_order(&self) -> bool {
        self.gaps.iter().all(|gap| matches!(gap, Gap::Caveat { only_changes_text: true, .. }))
    }

    /// False if evloop refused the program, or never saw it end.
    pub fn has_run(&self) -> bool {
        !self.orders.is_empty() && !self.gaps.iter().any(|gap| matches!(gap, Gap::Refused(_)))
    }
}

pub(crate) fn explore(
    program: &impl Launch,
    setup: &Setup,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Report, Error> {
    let (started, deadline) = (Instant::now(), Deadline::start(&setup.interrupt, setup.time_limit)?);
    let mut search = Search::new(setup);
    let usual = usual_order(program, setup)?;
    match &usual {
        Ok(_) => search.run(program, setup, progress)?,
        Err(gap) => search.gaps.push(gap.clone()),
    }
    let mut was_interrupted = deadline.end();
    let left = if was_interrupted { GRACE } else { setup.time_limit.saturating_sub(started.elapsed()) };

    let deadline = Deadline::start(&setup.interrupt, left.max(GRACE))?;
    let mut found: Vec<_> = std::mem::take(&mut search.found).into_values().collect();
    found.sort_by(|one, other| one.rank().cmp(&other.rank()));
    let (mut followed, count) = (Vec::new(), found.len());
    in_parallel(
        program,
        setup,
        found,
        |found, actor| orders::order_of(found, actor, setup),
        |order| {
            followed.extend(order);
            Vec::new()
        },
    )?;
    was_interrupted |= deadline.end();
    if followed.len() < count {
        search.note(Gap::Time);
    }

    let is_wanted = |usual: &Order| {
        setup.wanted_output.as_ref().is_none_or(|wanted| is_all_of(wanted, &usual.outcome.stdout()))
    };
    let mut orders = orders::beside_the_usual(followed, usual.ok().filter(is_wanted), setup);
    orders.sort_by_key(|order| (order.need, order.stall_ms));
    let (gaps, schedules) = (std::mem::take(&mut search.gaps), search.schedules);
    // Freeing a large search takes a while, which nobody needs to wait for.
    _ = std::thread::Builder::new().spawn(move || drop(search));
    let Setup { profile, longest_stall_ms, .. } = *setup;
    Ok(Report { profile, orders, gaps, longest_stall_ms, schedules, was_interrupted })
}

/// A loop that follows the plan of a token.
pub(crate) fn replaying(
    plan: &Plan,
    profile: Profile,
    pool_threads: usize,
    files: Files,
) -> Box<dyn Scheduler> {
    let world = World::new(Timeline::for_replay(plan), pool_threads, files);
    Box::new(Linked(Rc::new(RefCell::new(Link::new(Some(Box::new(Loop::new(world, profile))))))))
}

/// What `--virtual` prints. If even that run does not end, there is nothing to search.
fn usual_order(program: &impl Launch, setup: &Setup) -> Result<Result<Order, Gap>, Error> {
    let capture = Capture::new(setup.limits.memory);
    let scheduler =
        Box::new(Loop::new(SimulatedHost::new(setup.pool_threads, None, setup.files()), setup.profile));
    let mut runner = Runner::new(program.launch(setup.process(scheduler, &capture))?);
    let exit = runner.run();
    let outcome = Outcome::take(&mut runner, &capture, exit);
    let token = Token { profile: setup.profile, pool_threads: setup.pool_threads, plan: None };
    Ok(match runner.ended_by {
        Some(Stop::Interrupted) => Err(Gap::Time),
        Some(Stop::Exit) => Ok(Order { outcome, need: Need::Usual, stall_ms: 0, token, causes: Vec::new() }),
        _ => Err(Gap::Stopped(outcome.stderr().trim_end().into())),
    })
}

impl Setup {
    fn files(&self) -> Files {
        Files::new(self.limits.memory, self.interrupt.clone())
    }

    fn process(&self, scheduler: Box<dyn Scheduler>, capture: &Capture) -> Process {
        let mut process =
            Process::new(scheduler, self.profile, self.limits, capture.output(), self.interrupt.clone());
        process.watched = true;
        process
    }

    /// A penalty is only a guess at a stall, so the orders near the limit are judged one by one later.
    fn is_far_beyond_the_longest_stall(&self, penalty: u64) -> bool {
        self.longest_stall_ms.is_some_and(|longest| penalty / MS > longest.saturating_add(3))
    }

    fn allows_output(&self, history: &History) -> bool {
        self.wanted_output.as_ref().is_none_or(|wanted| {
            let (end, latest) = (history.stdout_length, history.output.of(Stream::Stdout));
            wanted.get(end - latest.len()..end) == Some(&latest)
                && (history.exit.is_none() || is_all_of(wanted, &wanted[..end]))
        })
    }
}

/// A log is read as whole lines, though a program need not end its last one.
fn is_all_of(wanted: &str, output: &str) -> bool {
    wanted == output
        || (wanted.strip_suffix('\n') == Some(output) && !output.is_empty() && !output.ends_with('\n'))
}
