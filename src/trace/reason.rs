//! Why one step ran while another was waiting: the rule that the loop recorded, and what it found in this run.

use super::{Item, Kind, Trace, phase_name};
use crate::event_loop::{Phase, Rule, Waiter};
use crate::source::diagnostic::harmless;

const NUMBERS: [&str; 6] = ["no", "one", "two", "three", "four", "five"];

impl Trace {
    pub(super) fn reason(&self, earlier: usize, later: usize) -> String {
        let (first, second) = (&self.steps[earlier], &self.steps[later]);
        let own_rule = |step: usize| self.steps[step].rule.map_or("", Rule::in_words).to_owned();
        let sentences = match (first.kind, second.kind) {
            (Kind::Main, _) => vec![own_rule(earlier)],
            (_, Kind::Event) => vec![own_rule(later)],
            (Kind::Tick | Kind::Job | Kind::Immediate, other) if other == first.kind => {
                let has_same_batch = (first.turn, first.phase) == (second.turn, second.phase);
                vec![own_rule(if has_same_batch { later } else { earlier }), self.queuing(earlier, later)]
            }
            (Kind::Job, Kind::Tick) => vec![self.source_of_tick(later), own_rule(earlier)],
            (Kind::Tick | Kind::Job, _) => vec![own_rule(earlier)],
            (Kind::Close, Kind::Close) if first.turn == second.turn => vec![own_rule(earlier)],
            _ => match self.rule_that_held(earlier, later) {
                Some((rule, turn)) => self.held_by(rule, turn, earlier, later),
                None => self.in_a_later_phase(earlier, later),
            },
        };
        let all = [self.detour(earlier, later)].into_iter().chain(sentences);
        all.filter(|sentence| !sentence.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// The callback whose ticks and jobs this step is among, unless that is folded.
    pub(super) fn callback_before(&self, step: usize) -> Option<usize> {
        let own = &self.steps[step];
        let callback =
            (0..step).rfind(|&it| self.steps[it].lane == own.lane && !self.steps[it].kind.is_microtask());
        callback.filter(|&it| (self.steps[it].turn, self.steps[it].phase) == (own.turn, own.phase))
    }

    /// For a tick or a job that was not yet in its queue when the step that leads to it had ended.
    fn detour(&self, earlier: usize, later: usize) -> String {
        let is_waiting =
            |item: &&Item| item.kind.is_microtask() && item.through > 0 && item.queued_by <= earlier;
        let Some(item) = self.item_of(later).filter(is_waiting) else { return String::new() };
        let steps = if item.through == 1 { "a step".to_owned() } else { format!("{} steps", item.through) };
        let cause = harmless(&self.name_step(item.queued_by));
        format!(
            "The other is not queued at once: {cause} leads to it through {steps} of Node's or a package's own."
        )
    }

    /// For a `close` event that leads to this step within one drain.
    pub(super) fn remark_on_close(&self, step: usize) -> Option<&'static str> {
        let parent =
            |&step: &usize| self.item_of(step).map(|item| item.queued_by).filter(|&parent| parent < step);
        let mut drain = std::iter::successors(Some(step), parent)
            .take_while(|&step| self.steps[step].kind.is_microtask());
        drain
            .any(|step| self.steps[step].beside.iter().any(|&(rule, _)| rule == Rule::CloseIsATick))
            .then(|| Rule::CloseIsATick.in_words())
    }

    /// The last to be applied while `later` was waiting, and before `earlier` ran.
    fn rule_that_held(&self, earlier: usize, later: usize) -> Option<(Rule, u64)> {
        let (first, second) = (&self.steps[earlier], &self.steps[later]);
        let delay = |step| self.item_of(step).map(|item| item.delay_ms);
        let waiter = match (first.kind, second.kind) {
            (_, Kind::Tick | Kind::Job) => Waiter::Microtask,
            (Kind::Timer, Kind::Timer) if delay(earlier) == delay(later) => Waiter::TimerOfSameDelay,
            (Kind::Timer, Kind::Timer) => Waiter::TimerOfOtherDelay,
            (_, Kind::Timer) => Waiter::Timer,
            (Kind::Pool, Kind::Pool) => Waiter::Request,
            _ if second.phase != Phase::Poll => return None,
            _ if (first.turn, first.phase) == (second.turn, second.phase) => Waiter::ReadyIo,
            _ => Waiter::Io,
        };
        let since = self.item_of(later).map_or(0, |item| item.queued_by + 1);
        let applied = self
            .steps
            .get(since..=earlier)?
            .iter()
            .filter(|it| it.lane == first.lane)
            .flat_map(|it| &it.beside);
        applied.copied().rfind(|(rule, _)| rule.holds_back() == Some(waiter))
    }

    fn held_by(&self, rule: Rule, turn: u64, earlier: usize, later: usize) -> Vec<String> {
        let (words, one, other) = (rule.in_words().to_owned(), self.item_of(earlier), self.item_of(later));
        let delay = |item: Option<&Item>| item.map_or(0, |item| item.delay_ms);
        match rule.holds_back() {
            Some(Waiter::Timer) if self.queued_in(later) == Some((turn, Phase::Timers)) => {
                vec![format!("The timer was set during the timers phase of turn {turn}."), words, zero(other)]
            }
            Some(Waiter::Timer) => {
                let finding =
                    format!("The timer of {} ms was not yet due when turn {turn} began.", delay(other));
                vec![finding, words, zero(other)]
            }
            Some(Waiter::TimerOfSameDelay) => {
                let zero = zero(one).max(zero(other));
                vec![format!("Both wait {} ms.", delay(one)), zero, words, self.queuing(earlier, later)]
            }
            Some(Waiter::TimerOfOtherDelay) => {
                let [first, second] = [one, other].map(|item| {
                    let due = item.map_or(0.0, |item| item.queued_ms + f64::from(item.delay_ms));
                    format!("waits {} ms and is due at about {due:.1} ms", delay(item))
                });
                vec![format!("The first {first}, and the other {second}."), zero(one).max(zero(other)), words]
            }
            Some(Waiter::Io) => {
                let subject = if other.is_some_and(|item| item.kind == Kind::Pool) {
                    "The request was not over"
                } else {
                    "That I/O was not ready"
                };
                vec![
                    format!("{subject} when the poll phase of turn {turn} looked."),
                    words,
                    self.trips(other),
                ]
            }
            Some(Waiter::Request) if one.map(|item| item.trips) < other.map(|item| item.trips) => {
                vec![words, self.trips(other)]
            }
            _ => vec![words],
        }
    }

    /// Nothing has passed over `later`: the loop has just not come to it.
    fn in_a_later_phase(&self, earlier: usize, later: usize) -> Vec<String> {
        let (first, second) = (&self.steps[earlier], &self.steps[later]);
        let finding = match (first.kind, second.kind, self.queued_in(later)) {
            (Kind::Timer, ..) => {
                let finding = format!("The timer was already due when turn {} began.", first.turn);
                format!("{finding} {}", zero(self.item_of(earlier))).trim_end().to_owned()
            }
            (_, Kind::Timer, Some((turn, phase))) => {
                format!("The timer was set during the {} phase of turn {turn}.", phase_name(phase))
            }
            _ if first.phase == Phase::Poll => {
                format!("That I/O was ready when the poll phase of turn {} looked.", first.turn)
            }
            _ => String::new(),
        };
        let [first, second] =
            [first, second].map(|step| format!("the {} phase of turn {}", phase_name(step.phase), step.turn));
        let places = format!("So the first runs in {first}, and the other in {second}.");
        vec![finding, Rule::PhasesInOrder.in_words().to_owned(), places]
    }

    fn queued_in(&self, step: usize) -> Option<(u64, Phase)> {
        self.item_of(step).map(|item| (self.steps[item.queued_by].turn, self.steps[item.queued_by].phase))
    }

    fn queuing(&self, earlier: usize, later: usize) -> String {
        let name = |item: &Item| harmless(&self.name_step(item.queued_by));
        match self.item_of(earlier).zip(self.item_of(later)) {
            Some((one, other)) if one.through + other.through > 0 => String::new(),
            Some((one, other)) if one.queued_by == other.queued_by => {
                format!("Both were queued by {}, in this order.", name(one))
            }
            Some((one, other)) => {
                format!(
                    "The first was queued by {}, and the other only later, by {}.",
                    name(one),
                    name(other)
                )
            }
            None => String::new(),
        }
    }

    /// Code after an `await` and the body of an ES module do not look like promise jobs.
    fn source_of_tick(&self, tick: usize) -> String {
        let source = self
            .item_of(tick)
            .filter(|item| item.through == 0)
            .map(|item| item.queued_by)
            .filter(|&step| self.steps[step].kind == Kind::Job);
        let name = |step| harmless(&self.name_step(step));
        source
            .map(|step| format!("The tick was queued by {}, which is a promise job.", name(step)))
            .unwrap_or_default()
    }

    fn trips(&self, request: Option<&Item>) -> String {
        let Some(trips) = request.map(|item| item.trips).filter(|&trips| trips > 1) else {
            return String::new();
        };
        let trips = NUMBERS.get(trips as usize).map_or(trips.to_string(), |&number| number.to_owned());
        let rule = Rule::OneTripEachTurn.in_words();
        format!("On Node {}, that request takes {trips} round trips to the thread pool. {rule}", self.profile)
    }
}

fn zero(timer: Option<&Item>) -> String {
    if timer.is_some_and(|timer| timer.was_zero) { Rule::ZeroDelay.in_words() } else { "" }.to_owned()
}
