//! Ends the processes that outlive a run of a hunt, so that they have no part in the next.

use std::time::{Duration, Instant};

use rustix::process::Signal;

use super::signals::Signals;
use crate::steer::platform::processes::{command_of, descendants, signal};

/// For work that is under way, such as a filter with output still to write.
pub(crate) const TIME_TO_FINISH: Duration = Duration::from_secs(10);
/// Between SIGTERM and SIGKILL, in which a database can shut down cleanly.
const TIME_TO_SHUT_DOWN: Duration = Duration::from_secs(2);
/// The same when the hunt itself has to end.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

/// Gives the commands of those that had to be ended.
pub(super) fn end(signals: &mut Signals, may_finish: bool) -> Vec<String> {
    let mut left_after = |longest: Duration, again: Option<Signal>| {
        let started = Instant::now();
        loop {
            let (is_interrupted, left) = (signals.take(0).is_break(), descendants());
            let longest = if signals.has_ended_the_run { longest.min(TIME_TO_STOP) } else { longest };
            if left.is_empty() || is_interrupted || started.elapsed() >= longest {
                return left;
            }
            again.into_iter().for_each(|again| left.iter().for_each(|&pid| signal(pid, again)));
            std::thread::sleep(
                (started.elapsed() / 4).clamp(Duration::from_millis(1), Duration::from_millis(50)),
            );
        }
    };
    let left = left_after(if may_finish { TIME_TO_FINISH } else { Duration::ZERO }, None);
    let commands = left.iter().map(|&pid| command_of(pid)).collect();
    left.into_iter().for_each(|pid| signal(pid, Signal::TERM));
    left_after(TIME_TO_SHUT_DOWN, None);
    // One that belongs to another user cannot be ended.
    left_after(TIME_TO_SHUT_DOWN, Some(Signal::KILL));
    commands
}
