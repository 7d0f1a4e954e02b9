//! The plain way to rank lists: the wheel's oracle, and a queue for any kind of time.

use super::{Clock, ListId, ListQueue, Time};

#[derive(Debug, Clone)]
pub(crate) struct SortedQueue<T> {
    ranked: Vec<(T, ListId)>,
}

impl<T> Default for SortedQueue<T> {
    fn default() -> Self {
        Self { ranked: Vec::new() }
    }
}

impl<T> SortedQueue<T> {
    pub(super) fn ranked(&self) -> &[(T, ListId)] {
        &self.ranked
    }
}

impl<T: Time> ListQueue<T> for SortedQueue<T> {
    fn insert(&mut self, clock: &mut impl Clock<Time = T>, list: ListId, expiry: T) {
        let place = self.ranked.partition_point(|&(other, _)| !clock.is_before(expiry, other));
        self.ranked.insert(place, (expiry, list));
    }

    fn remove(&mut self, list: ListId) {
        self.ranked.retain(|&(_, other)| other != list);
    }

    fn first_due(&mut self, clock: &mut impl Clock<Time = T>, now: T) -> Option<ListId> {
        let &(expiry, list) = self.ranked.first()?;
        (!clock.is_before(now, expiry)).then_some(list)
    }

    fn earliest(&mut self) -> Option<T> {
        self.ranked.first().map(|&(expiry, _)| expiry)
    }
}
