//! The queue of immediates, and the batch of it that a check phase runs.
//!
//! Ids count up, so an id gives its place in the queue and a cleared entry stays as a gap.

use std::collections::VecDeque;

use super::{Queue, Task, Waiting};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ImmediateId(pub u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Referenced,
    Unreferenced,
    Cleared,
}

#[derive(Debug, Clone, Default, Hash)]
pub(super) struct Immediates {
    queue: VecDeque<(Task, State)>,
    first_id: u64,
    /// How many entries at the front belong to the running batch.
    batch: usize,
    referenced: usize,
}

impl Immediates {
    #[inline]
    pub fn push(&mut self, task: Task) -> ImmediateId {
        let id = self.first_id + self.queue.len() as u64;
        self.queue.push_back((task, State::Referenced));
        self.referenced += 1;
        ImmediateId(id)
    }

    pub fn clear(&mut self, id: ImmediateId) {
        self.change(id, State::Cleared);
    }

    pub fn set_referenced(&mut self, id: ImmediateId, referenced: bool) {
        self.change(id, if referenced { State::Referenced } else { State::Unreferenced });
    }

    fn change(&mut self, id: ImmediateId, to: State) {
        let entry = id.0.checked_sub(self.first_id).and_then(|place| self.queue.get_mut(place as usize));
        if let Some((_, state)) = entry
            && *state != State::Cleared
        {
            self.referenced -= usize::from(*state == State::Referenced);
            self.referenced += usize::from(to == State::Referenced);
            *state = to;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn any_referenced(&self) -> bool {
        self.referenced > 0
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
            self.first_id += 1;
            self.referenced -= usize::from(state == State::Referenced);
            if state != State::Cleared {
                return Some(task);
            }
        }
        None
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

    pub fn bytes(&self) -> usize {
        self.queue.len() * size_of::<(Task, State)>()
    }
}
