//! What a prompt may ask of a loop besides scheduling: what waits in it, and a change of course.

use super::{Host, Loop, Phase, Profile, Progress, Task};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Control {
    /// Whether a prompt is open.
    Attend(bool),
    /// Goes on as if the main script had just returned.
    Rewind,
    Follow(Profile),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Queue {
    Timers { ms: u32, repeats: bool },
    Pool,
    Immediates,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Waiting {
    pub queue: Queue,
    pub task: Task,
    pub referenced: bool,
}

impl<H: Host> Loop<H> {
    pub(super) fn change_course(&mut self, control: Control) {
        match control {
            Control::Attend(attended) => self.attended = attended,
            Control::Rewind => {
                (self.phase, self.progress, self.drain_due) = (Phase::Main, Progress::Running, false)
            }
            Control::Follow(profile) => self.profile = profile,
        }
    }

    /// Timers by duration, then requests, then immediates, each in the order of its queue.
    pub(super) fn list_waiting(&self) -> Vec<Waiting> {
        let requests =
            self.requests.iter().map(|(_, &task)| Waiting { queue: Queue::Pool, task, referenced: true });
        let all = self.timers.waiting().into_iter().chain(requests).chain(self.immediates.waiting());
        all.filter(|waiting| waiting.task != Task::NOTHING).collect()
    }

    /// Takes the place of a loop on another host, unless that host is in the middle of something.
    pub fn take_over<G: Host<Time = H::Time, Queue = H::Queue>>(&mut self, old: &mut Loop<G>) -> bool {
        if !old.requests.is_empty() || old.sockets.any_open() {
            return false;
        }
        std::mem::swap(&mut self.timers, &mut old.timers);
        std::mem::swap(&mut self.immediates, &mut old.immediates);
        (self.profile, self.turn, self.drain_due) = (old.profile, old.turn, old.drain_due);
        (self.phase, self.progress) = (old.phase, old.progress);
        self.host.continue_from(old.host.read_clock());
        true
    }
}
