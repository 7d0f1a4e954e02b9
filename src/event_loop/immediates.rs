//! The queue of immediates, and the batch of it that a check phase runs.
//!
//! Ids count up, so an id gives its place in the queue and a cleared entry stays as a gap.

use std::hash::{Hash, Hasher};

use super::{Fifo, Queue, Task, Waiting};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ImmediateId(pub u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Referenced,
    Unreferenced,
    Cleared,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Immediates {
    queue: Fifo<(Task, State)>,
    next_id: u64,
    /// How many entries at the front belong to the running batch.
    batch: usize,
    /// Those that are unreferenced or cleared.
    idle: usize,
}

impl Immediates {
    #[inline]
    pub fn push(&mut self, task: Task) -> ImmediateId {
        self.queue.push_back((task, State::Referenced));
        self.next_id += 1;
        ImmediateId(self.next_id - 1)
    }

    pub fn clear(&mut self, id: ImmediateId) {
        self.change(id, State::Cleared);
    }

    pub fn set_referenced(&mut self, id: ImmediateId, referenced: bool) {
        self.change(id, if referenced { State::Referenced } else { State::Unreferenced });
    }

    fn change(&mut self, id: ImmediateId, to: State) {
        let entry = (id.0 + self.queue.len() as u64)
            .checked_sub(self.next_id)
            .and_then(|place| self.queue.get_mut(place as usize));
        if let Some((_, state)) = entry
            && *state != State::Cleared
        {
            self.idle -= usize::from(*state != State::Referenced);
            self.idle += usize::from(to != State::Referenced);
            *state = to;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn any_referenced(&self) -> bool {
        self.queue.len() > self.idle
    }

    /// Takes everything queued so far, and tells whether that is anything.
    pub fn start_batch(&mut self) -> bool {
        self.batch = self.queue.len();
        self.batch > 0
    }

    pub fn batch_is_over(&self) -> bool {
        self.queue.iter().take(self.batch).all(|&(_, state)| state == State::Cleared)
    }

    #[inline]
    pub fn next_in_batch(&mut self) -> Option<Task> {
        while self.batch > 0 {
            let (task, state) = self.queue.pop_front()?;
            self.batch -= 1;
            if state == State::Referenced {
                return Some(task);
            }
            self.idle -= 1;
            if state == State::Unreferenced {
                return Some(task);
            }
        }
        None
    }

    /// The same, but only if the very next is referenced and has a callback.
    #[inline(always)]
    pub fn next_if_ordinary(&mut self) -> Option<Task> {
        if self.batch == 0 {
            return None;
        }
        let (task, _) = self
            .queue
            .front()
            .filter(|&(task, state)| state == State::Referenced && task != Task::NOTHING)?;
        self.queue.pop_front();
        self.batch -= 1;
        Some(task)
    }

    pub fn tasks(&self) -> impl Iterator<Item = Task> {
        self.queue.iter().filter(|(_, state)| *state != State::Cleared).map(|&(task, _)| task)
    }

    pub fn waiting(&self) -> impl Iterator<Item = Waiting> {
        let live = self.queue.iter().filter(|(_, state)| *state != State::Cleared);
        live.map(|&(task, state)| Waiting {
            queue: Queue::Immediates,
            task,
            referenced: state == State::Referenced,
        })
    }

    pub fn summarise(&self, summary: &mut impl Hasher, name: &impl Fn(Task) -> u128) {
        (self.queue.len(), self.next_id, self.batch).hash(summary);
        self.queue.iter().for_each(|&(task, state)| (name(task), state).hash(summary));
    }

    pub fn bytes(&self) -> usize {
        self.queue.len() * size_of::<(Task, State)>()
    }
}
