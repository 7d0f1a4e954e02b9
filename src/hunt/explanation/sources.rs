//! The lines by which other luck than a delay gets into a test.

use crate::hunt::trial::{Place, Reading, Timeline};
use crate::steer::{Choice, Kind, OF_A_PIPE};

#[derive(PartialEq, Eq)]
pub(crate) struct Source {
    pub act: Act,
    /// As in "Date.now()".
    pub what: String,
    /// The one that has made the call as it loads.
    pub package: Option<String>,
    pub place: Option<Place>,
    /// The line of the test that has led there, if that is in another file.
    pub from: Option<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Act {
    Draws,
    ReadsTheDate,
    MayReadTheDate,
    GetsPieces,
}

impl Source {
    fn new(act: Act, what: &str, places: &[Place], test_file: Option<&str>) -> Self {
        let (place, from) = (places.first().cloned(), line_in(test_file, places));
        Self { act, what: what.to_owned(), package: None, place, from }
    }

    pub(in crate::hunt) fn unseen_readers(run: &Timeline, scope: u32) -> Vec<Self> {
        let mut all = Vec::new();
        for (_, call) in
            run.unseen_date_readers().filter(|(own, call)| *own == scope && !call.places.is_empty())
        {
            let what = if call.class == "TLSWRAP" { "the check of a certificate" } else { "the child" };
            let source = Self::new(Act::MayReadTheDate, what, &call.places, run.test_file(scope));
            all.extend((!all.contains(&source)).then_some(source));
        }
        all
    }

    /// Each line once. A call with no line of the user's says little, and is given only if there is no other.
    pub(in crate::hunt) fn all(act: Act, mut readings: Vec<&Reading>, test_file: Option<&str>) -> Vec<Self> {
        let mut all = Vec::new();
        if readings.iter().any(|reading| !reading.places.is_empty()) {
            readings.retain(|reading| !reading.places.is_empty());
        }
        for Reading { what, places, loading, .. } in readings {
            let source = Self { package: loading.clone(), ..Self::new(act, what, places, test_file) };
            all.extend((!all.contains(&source)).then_some(source));
        }
        all
    }
}

/// The innermost of `places` that is in `file`, unless that is the first anyway.
pub(super) fn line_in(file: Option<&str>, places: &[Place]) -> Option<Place> {
    places
        .iter()
        .position(|place| Some(&*place.file) == file)
        .filter(|&at| at > 0)
        .map(|at| places[at].clone())
}

/// Where the user's code has made the write that is cut, or first been given a piece of the read.
pub(super) fn places_of_a_cut(run: &Timeline, choice: Choice, kind: Kind) -> Option<&[Place]> {
    let scope = run.scopes.get(&choice.origin.scope)?;
    let &(_, time) = scope.pieces.iter().find(|(own, _)| *own == choice)?;
    let nearest = match kind {
        Kind::ShortWrite => scope.writes.iter().rfind(|(made, places)| *made <= time && !places.is_empty()),
        _ => scope.reads.iter().find(|(given, _)| *given >= time),
    };
    nearest.map(|(_, places)| &places[..])
}

/// A pipe is cut where it is written, though the fault is often its reader's.
pub(super) fn reader_of(run: &Timeline, choice: Choice, test_file: Option<&str>) -> Option<Source> {
    let is_of_a_pipe = choice.kind == Kind::ShortWrite && choice.step == OF_A_PIPE;
    let places = places_of_a_cut(run, choice, Kind::ShortRead).filter(|_| is_of_a_pipe)?;
    Some(Source::new(Act::GetsPieces, "the listener", places, test_file))
}
