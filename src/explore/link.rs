//! Stands between a guest and the loop, and makes the guest a function of the steps that it is given.
//!
//! It numbers the guest's tasks, notes its calls, can answer them from a record, and keeps the clock
//! and the random numbers that the guest sees.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Gap;
use super::effect::Effect;
use super::node10::Habits;
use super::world::{Act, World};
use crate::event_loop::{
    Activity, Answer, Backlog, Loop, Operation, Phase, Rulings, Scan, Scheduler, SocketCall, Step, Task,
    TimerId, Waiting,
};
use crate::host::{Spin, random_numbers};
use crate::limits::Interrupt;

/// The loop reserves the numbers below this.
const FIRST_TASK: u64 = 2;
/// Linux passes a write of this size on whole.
const LARGEST_WHOLE_WRITE: usize = 16 * 1024;
/// A search holds at least this many of the bounds of a state.
const COPIES_OF_THE_BOUNDS: usize = 4;
/// The loop's clock counts whole milliseconds, so a timer that is set late in one fires this much early.
const EARLY_MS: f64 = 0.5;
const STRAYED: Gap = Gap::Strayed;

pub(crate) struct Link {
    /// `None` while all answers come from the record.
    pub event_loop: Option<Box<Loop<World>>>,
    recorded_answers: VecDeque<Answer>,
    /// `None` if nobody will ask.
    pub calls: Option<Vec<(Effect, Answer)>>,
    pub gaps: Vec<Gap>,
    pub habits_of_node_10: Habits,
    /// Whether it can matter that a timer fires early by the guest's clock.
    pub guest_uses_the_clock: bool,
    /// What a search may use. A step that runs into that ends with a gap, and the loop hears no more of it.
    pub allowance: Option<Allowance>,
    tasks: Vec<Scheduled>,
    timers: FxHashMap<TimerId, Task>,
    wall: WallClock,
    random: fastrand::Rng,
}

#[derive(Clone)]
pub(crate) struct Allowance {
    pub interrupt: Interrupt,
    pub memory: usize,
}

impl Allowance {
    /// Each timer costs by the square of their number, so even one step can outlast a limit.
    pub fn exceeded_by(&self, event_loop: &mut Loop<World>) -> Option<Gap> {
        let is_too_large = event_loop.host().timeline.bytes() > self.memory / COPIES_OF_THE_BOUNDS;
        self.interrupt.is_requested().then_some(Gap::Time).or(is_too_large.then_some(Gap::Memory))
    }
}

struct Scheduled {
    own: Task,
    /// For a timer: its duration, and when it is due by the guest's clock.
    ms: u32,
    due: u64,
}

/// It advances only by busy waits, and when a timer fires.
#[derive(Default)]
struct WallClock {
    ms: u64,
    spin: Spin,
    /// Busy waiting that the loop has yet to hear of.
    waited: u64,
    /// There have been readings since the one that ended a busy wait.
    was_read: bool,
    has_ever_been_read: bool,
    /// The timer that has moved it on since the last reading.
    moved_by: Option<Task>,
    /// How many timers could have fired early.
    timed: u32,
    /// One did. Earliness does not add up, since the next timer then starts early in its millisecond.
    is_early: bool,
}

impl Link {
    pub fn new(event_loop: Option<Box<Loop<World>>>) -> Self {
        let (recorded_answers, gaps, tasks, timers, wall) = Default::default();
        Self {
            event_loop,
            recorded_answers,
            calls: None,
            gaps,
            habits_of_node_10: Habits::default(),
            guest_uses_the_clock: true,
            allowance: None,
            tasks,
            timers,
            wall,
            random: random_numbers(None),
        }
    }

    pub fn own_task(&self, task: Task) -> Task {
        task.0.checked_sub(FIRST_TASK).map_or(task, |index| self.tasks[index as usize].own)
    }

    fn number(&mut self, own: Task, ms: u32) -> Task {
        if own == Task::NOTHING {
            return own;
        }
        self.tasks.push(Scheduled { own, ms, due: self.wall.ms + self.wall.waited + u64::from(ms) });
        Task(FIRST_TASK + self.tasks.len() as u64 - 1)
    }

    fn scheduled(&mut self, task: Task) -> Option<&mut Scheduled> {
        self.tasks.get_mut(task.0.checked_sub(FIRST_TASK)? as usize)
    }

    /// Gives a step in the guest's own terms.
    pub fn begin(&mut self, mut step: Step) -> Step {
        self.habits_of_node_10.notice_step(&step);
        let now = self.wall.ms;
        if let Step::Timer(task) = step
            && let Some(timer) = self.scheduled(task)
        {
            let now = now.max(timer.due);
            timer.due = now + u64::from(timer.ms);
            if now > self.wall.ms && self.wall.has_ever_been_read {
                self.wall.moved_by = Some(task);
            }
            self.wall.ms = now;
        }
        match &mut step {
            Step::Timer(task) | Step::Immediate(task) => *task = self.own_task(*task),
            Step::Completion(completion) => completion.task = self.own_task(completion.task),
            _ => {}
        }
        step
    }

    /// Ends a run of readings of the clock, and passes on the busy wait that they were.
    pub fn end_readings(&mut self) {
        self.wall.spin = Spin::default();
        if std::mem::take(&mut self.wall.was_read) {
            self.note_gap(Gap::ReadsTheClock(None));
        }
        let waited = std::mem::take(&mut self.wall.waited);
        if waited > 0 {
            self.wall.ms = self.wall.ms.saturating_add(waited).min(u64::MAX / 4);
            self.pass_on(Effect::Operation(Operation::Busy(waited), None));
        }
    }

    fn note_gap(&mut self, gap: Gap) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    fn call(&mut self, mut operation: Operation) -> Answer {
        let ms = if let Operation::SetTimer(_, spec) = operation { spec.ms } else { 0 };
        let mut subject = operation.task().map(|task| {
            *task = self.number(*task, ms);
            *task
        });
        match &operation {
            Operation::RefreshTimer(id) => {
                let (task, now) =
                    (self.timers.get(id).copied().unwrap_or_default(), self.wall.ms + self.wall.waited);
                self.scheduled(task).into_iter().for_each(|timer| timer.due = now + u64::from(timer.ms));
                subject = Some(task);
            }
            Operation::Socket(_, call) if matches!(&**call, SocketCall::Write(data) if data.len() > LARGEST_WHOLE_WRITE) =>
            {
                self.note_gap(Gap::LargeWrite);
            }
            _ => {}
        }
        let concerned = match &operation {
            Operation::RefTimer(id, _) => self.timers.get(id).copied(),
            _ => subject,
        };
        self.habits_of_node_10.notice(&operation, concerned.unwrap_or(Task::NOTHING));
        // A busy wait computes too.
        if !matches!(operation, Operation::Spend(Activity::Compute)) {
            self.end_readings();
        }
        let answer = self.pass_on(Effect::Operation(operation, subject));
        if let (Some(task), &Answer::Timer(id)) = (subject, &answer) {
            self.timers.insert(id, task);
        }
        answer
    }

    fn read_wall_clock(&mut self) -> f64 {
        if let Some(timer) = self.wall.moved_by.take().filter(|_| !self.wall.is_early) {
            let question = Effect::FiresEarly(self.wall.timed, timer);
            self.wall.timed += 1;
            self.wall.is_early = self.guest_uses_the_clock && self.pass_on(question).flag();
        }
        let wall = &mut self.wall;
        (wall.has_ever_been_read, wall.was_read) = (true, !wall.spin.should_advance());
        wall.waited += u64::from(!wall.was_read);
        (wall.ms + wall.waited) as f64 - if wall.is_early { EARLY_MS } else { 0.0 }
    }

    /// Whether the loop has missed some calls, so that nothing more can be learnt from it.
    pub fn is_cut_off(&self) -> Option<Gap> {
        self.gaps.iter().find(|gap| [Gap::Time, Gap::Memory, STRAYED].contains(gap)).cloned()
    }

    /// The guest's next calls get these answers, and do not reach the loop.
    ///
    /// Empty answers are left out, since naming a task runs some of the guest's code, and so a long computation is
    /// not charged at the same calls in each run.
    pub fn answer_from(&mut self, record: impl IntoIterator<Item = Answer>) {
        self.recorded_answers = record.into_iter().filter(|answer| *answer != Answer::Nothing).collect();
    }

    fn recall(&mut self, stand_in: Answer) -> Answer {
        if stand_in == Answer::Nothing {
            return stand_in;
        }
        self.recorded_answers.pop_front().filter(|answer| answer.is_same_kind(&stand_in)).unwrap_or_else(
            || {
                self.note_gap(STRAYED);
                stand_in
            },
        )
    }

    fn pass_on(&mut self, effect: Effect) -> Answer {
        let limited = self.allowance.as_ref().zip(self.event_loop.as_mut());
        if let Some(gap) = limited.and_then(|(allowance, event_loop)| allowance.exceeded_by(event_loop)) {
            self.note_gap(gap);
        }
        if self.is_cut_off().is_some() {
            return effect.stand_in();
        }
        let answer = match &mut self.event_loop {
            Some(event_loop) if self.recorded_answers.is_empty() => effect.apply(event_loop),
            _ => self.recall(effect.stand_in()),
        };
        if let Some(calls) = &mut self.calls {
            calls.push((effect, answer.clone()));
        }
        answer
    }
}

/// The guest's end of a link.
#[derive(Clone)]
pub(crate) struct Linked(pub Rc<RefCell<Link>>);

impl Scheduler for Linked {
    /// Only a replay asks. A search hands the steps to the guest itself.
    fn next_step_and_rulings(&mut self, microtasks_waiting: bool, rulings: Option<&mut Rulings>) -> Step {
        let mut link = self.0.borrow_mut();
        link.end_readings();
        let step = link
            .event_loop
            .as_mut()
            .map_or(Step::Exit, |event_loop| event_loop.next_step_and_rulings(microtasks_waiting, rulings));
        let act = match step {
            Step::Timer(task) => Some(Act::RunTimer(task)),
            Step::Immediate(_) => Some(Act::RunImmediate),
            _ => None,
        };
        if let Some((event_loop, act)) = link.event_loop.as_mut().zip(act) {
            event_loop.host().timeline.note(|journal| journal.add(act));
        }
        link.begin(step)
    }

    fn apply(&mut self, operation: Operation) -> Answer {
        let mut link = self.0.borrow_mut();
        match operation {
            Operation::Busy(ms) => {
                link.wall.waited = link.wall.waited.saturating_add(ms).min(u64::MAX / 4);
                link.end_readings();
                Answer::Nothing
            }
            Operation::ReadWallClock => Answer::of_float(link.read_wall_clock()),
            Operation::Random => {
                link.note_gap(Gap::Random);
                Answer::of_float(link.random.f64())
            }
            // These come from whoever watches, and are no part of what the guest does.
            Operation::ElapsedMs | Operation::Control(_) => match &mut link.event_loop {
                Some(event_loop) => event_loop.apply(operation),
                None => operation.stand_in(),
            },
            _ => link.call(operation),
        }
    }

    fn position(&self) -> (u64, Phase) {
        self.0.borrow().event_loop.as_ref().map_or((0, Phase::Main), |event_loop| event_loop.position())
    }

    fn waiting(&self) -> Vec<Waiting> {
        let link = self.0.borrow();
        let waiting = link.event_loop.iter().flat_map(|event_loop| event_loop.waiting());
        waiting.map(|waiting| Waiting { task: link.own_task(waiting.task), ..waiting }).collect()
    }

    /// The link cannot tell when a task is over, so it keeps them all.
    fn visit_tasks(&mut self, _: Scan, visit: &mut dyn FnMut(Task)) {
        self.0.borrow().tasks.iter().for_each(|task| visit(task.own));
    }

    fn bytes(&self) -> usize {
        let link = self.0.borrow();
        link.tasks.len() * size_of::<Scheduled>()
            + link.calls.as_ref().map_or(0, |calls| size_of_val(&calls[..]))
            // Only a replay keeps no calls. The guest of a search must not depend on the loop.
            + link.event_loop.as_ref().filter(|_| link.calls.is_none()).map_or(0, |event_loop| event_loop.bytes())
    }

    fn backlog(&self) -> Backlog {
        let nothing = Backlog::default();
        self.0.borrow().event_loop.as_ref().map_or(nothing, |event_loop| event_loop.backlog())
    }
}
