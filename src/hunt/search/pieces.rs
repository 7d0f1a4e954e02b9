//! Has a test's sockets and pipes carry their data in the smallest pieces that a developer's machine makes.

use fastrand::Rng;

use super::strategy::{Aim, Strategy, View};
use crate::steer::{Choice, Kind, OF_A_PIPE, PIECE, SEND_BUFFER};

pub(super) struct Pieces;

fn size_for(choice: Choice) -> u32 {
    if choice.kind == Kind::ShortWrite && choice.step != OF_A_PIPE { SEND_BUFFER } else { PIECE }
}

impl Strategy for Pieces {
    fn aims(&self, view: &View, _: &mut Rng) -> Vec<Aim> {
        let aim = |kinds: &[Kind]| {
            let own = view.scope.pieces.iter().filter(|(choice, _)| kinds.contains(&choice.kind));
            let delays: Vec<(Choice, u32)> = own.map(|&(choice, _)| (choice, size_for(choice))).collect();
            Aim { delays, is_needed: true, ..Aim::default() }
        };
        let [reads, writes] = [Kind::ShortRead, Kind::ShortWrite].map(|kind| aim(&[kind]));
        // A slow reader can hide what a full buffer shows, and the other way round.
        let both = (!reads.delays.is_empty() && !writes.delays.is_empty())
            .then(|| aim(&[Kind::ShortRead, Kind::ShortWrite]));
        [reads, writes].into_iter().filter(|aim| !aim.delays.is_empty()).chain(both).collect()
    }
}
