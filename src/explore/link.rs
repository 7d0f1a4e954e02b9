//! Stands between a guest and the loop, and makes the guest a function of the steps that it is given.
//!
//! It numbers the guest's tasks, notes its calls, can answer them from a record, and keeps the clock
//! and the random numbers that the guest sees.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Gap;
use super::effect::{Answer, Effect};
use super::world::{Act, World};
use crate::event_loop::{
    Activity, Backlog, Call, ImmediateId, Loop, Order, Phase, Reply, Scan, Scheduler, SocketId, Steer, Step,
    SystemError, Task, TimerId, TimerSpec, Waiting,
};
use crate::host::{Spin, random_numbers};

/// The loop reserves the numbers below this.
const FIRST_TASK: u64 = 2;
/// Linux passes a write of this size on whole.
const LARGEST_WHOLE_WRITE: usize = 16 * 1024;

pub(crate) struct Link {
    /// `None` while all answers come from the record.
    pub event_loop: Option<Box<Loop<World>>>,
    pub recorded_answers: VecDeque<Answer>,
    /// `None` if nobody will ask.
    pub calls: Option<Vec<(Effect, Answer)>>,
    pub gaps: Vec<Gap>,
    tasks: Vec<Scheduled>,
    timers: FxHashMap<TimerId, Task>,
    wall: WallClock,
    random: fastrand::Rng,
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
}

impl Link {
    pub fn new(event_loop: Option<Box<Loop<World>>>) -> Self {
        let (recorded_answers, gaps, tasks, timers, wall) = Default::default();
        Self {
            event_loop,
            recorded_answers,
            calls: None,
            gaps,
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
        let now = self.wall.ms;
        if let Step::Timer(task) = step
            && let Some(timer) = self.scheduled(task)
        {
            let now = now.max(timer.due);
            timer.due = now + u64::from(timer.ms);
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
            self.note_gap(Gap::ReadsTheClock);
        }
        let waited = std::mem::take(&mut self.wall.waited);
        if waited > 0 {
            self.wall.ms = self.wall.ms.saturating_add(waited).min(u64::MAX / 4);
            self.pass_on(Effect::Busy(waited));
        }
    }

    fn note_gap(&mut self, gap: Gap) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    fn call(&mut self, effect: Effect) -> Answer {
        self.end_readings();
        self.pass_on(effect)
    }

    fn pass_on(&mut self, effect: Effect) -> Answer {
        let live =
            || self.event_loop.as_mut().map_or(Answer::Number(0), |event_loop| effect.apply(event_loop));
        let answer = self.recorded_answers.pop_front().unwrap_or_else(live);
        if let Some(calls) = &mut self.calls {
            calls.push((effect, answer.clone()));
        }
        answer
    }
}

/// The guest's end of a link.
#[derive(Clone)]
pub(crate) struct Linked(pub Rc<RefCell<Link>>);

impl Linked {
    fn call(&self, effect: impl FnOnce(&mut Link) -> Effect) -> Answer {
        let mut link = self.0.borrow_mut();
        let effect = effect(&mut link);
        link.call(effect)
    }
}

impl Scheduler for Linked {
    /// Only a replay asks. A search hands the steps to the guest itself.
    fn next_step(&mut self, microtasks_waiting: bool) -> Step {
        let mut link = self.0.borrow_mut();
        link.end_readings();
        let step = link
            .event_loop
            .as_mut()
            .map_or(Step::Exit, |event_loop| event_loop.next_step(microtasks_waiting));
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

    fn unwind(&mut self) {
        self.call(|_| Effect::Unwind);
    }

    fn set_timer(&mut self, task: Task, spec: TimerSpec) -> TimerId {
        let mut link = self.0.borrow_mut();
        let task = link.number(task, spec.ms);
        let id = TimerId::from_bits(link.call(Effect::SetTimer(task, spec)).number());
        link.timers.insert(id, task);
        id
    }

    fn clear_timer(&mut self, id: TimerId) -> bool {
        self.call(|_| Effect::ClearTimer(id)).number() != 0
    }

    fn refresh_timer(&mut self, id: TimerId) -> bool {
        let answer = self.call(|link| {
            let (task, now) =
                (link.timers.get(&id).copied().unwrap_or_default(), link.wall.ms + link.wall.waited);
            link.scheduled(task).into_iter().for_each(|timer| timer.due = now + u64::from(timer.ms));
            Effect::RefreshTimer(id, task)
        });
        answer.number() != 0
    }

    fn reference_timer(&mut self, id: TimerId, referenced: bool) {
        self.call(|_| Effect::ReferenceTimer(id, referenced));
    }

    fn set_immediate(&mut self, task: Task) -> ImmediateId {
        ImmediateId(self.call(|link| Effect::SetImmediate(link.number(task, 0))).number())
    }

    fn clear_immediate(&mut self, id: ImmediateId) {
        self.call(|_| Effect::ClearImmediate(id));
    }

    fn reference_immediate(&mut self, id: ImmediateId, referenced: bool) {
        self.call(|_| Effect::ReferenceImmediate(id, referenced));
    }

    fn request(&mut self, task: Task, call: Call) {
        self.call(|link| Effect::Request(link.number(task, 0), call));
    }

    fn perform(&mut self, call: Call) -> Result<Reply, SystemError> {
        if let Answer::Reply(reply) = self.call(|_| Effect::Perform(call)) { *reply } else { Ok(Reply::Done) }
    }

    fn order(&mut self, socket: SocketId, order: Order<'_>) -> Result<usize, SystemError> {
        if matches!(order, Order::Write(data) if data.len() > LARGEST_WHOLE_WRITE) {
            self.0.borrow_mut().note_gap(Gap::LargeWrite);
        }
        match self.call(|_| Effect::of_order(socket, order)) {
            Answer::Number(number) => Ok(number as usize),
            Answer::Reply(failure) => failure.map(|_| 0),
        }
    }

    fn busy(&mut self, ms: u64) {
        let mut link = self.0.borrow_mut();
        link.wall.waited = link.wall.waited.saturating_add(ms).min(u64::MAX / 4);
        link.end_readings();
    }

    fn elapsed_ms(&mut self) -> f64 {
        self.0.borrow_mut().event_loop.as_mut().map_or(0.0, |event_loop| event_loop.elapsed_ms())
    }

    fn read_wall_clock(&mut self) -> f64 {
        let wall = &mut self.0.borrow_mut().wall;
        wall.was_read = !wall.spin.should_advance();
        wall.waited += u64::from(!wall.was_read);
        (wall.ms + wall.waited) as f64
    }

    fn random(&mut self) -> f64 {
        let mut link = self.0.borrow_mut();
        link.note_gap(Gap::Random);
        link.random.f64()
    }

    fn spend(&mut self, activity: Activity) {
        let mut link = self.0.borrow_mut();
        if activity != Activity::Compute {
            link.end_readings();
        }
        link.pass_on(Effect::Spend(activity));
    }

    fn position(&self) -> (u64, Phase) {
        self.0.borrow().event_loop.as_ref().map_or((0, Phase::Main), |event_loop| event_loop.position())
    }

    fn steer(&mut self, steer: Steer) {
        self.0.borrow_mut().event_loop.iter_mut().for_each(|event_loop| event_loop.steer(steer));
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
    }

    fn backlog(&self) -> Backlog {
        let nothing = Backlog { timers: 0, immediates: 0, requests: 0 };
        self.0.borrow().event_loop.as_ref().map_or(nothing, |event_loop| event_loop.backlog())
    }
}
