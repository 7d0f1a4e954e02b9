//! Words for what waits in each queue, and for what runs next.

use crate::event_loop::process::{Action, Inspect, Origin, Part};
use crate::event_loop::{Queue, Step, Task, Waiting};

/// Of each queue.
const MOST_LISTED: usize = 10;

pub(super) fn list(guest: &mut impl Inspect) -> String {
    let ticks: Vec<Task> = guest.process().ticks().to_vec();
    let (jobs, waiting) = (guest.job_count(), guest.process().scheduler.waiting());
    let mut text = section("ticks", ticks.len(), |index| task_in_words(guest, ticks[index]));
    text += &section("promise jobs", jobs, |index| job_in_words(guest, index));
    for name in ["timers", "pool", "immediates"] {
        let members: Vec<&Waiting> = waiting.iter().filter(|each| name_of(each.queue) == name).collect();
        text += &section(name, members.len(), |index| {
            let Waiting { queue, task, referenced } = *members[index];
            let delay = match queue {
                Queue::Timers { ms, repeats } => {
                    format!("{} {ms} ms: ", if repeats { "every" } else { "after" })
                }
                _ => String::new(),
            };
            format!(
                "{delay}{}{}",
                task_in_words(guest, task),
                if referenced { "" } else { " (unreferenced)" }
            )
        });
    }
    text
}

fn name_of(queue: Queue) -> &'static str {
    match queue {
        Queue::Timers { .. } => "timers",
        Queue::Pool => "pool",
        Queue::Immediates => "immediates",
    }
}

fn section(name: &str, count: usize, row: impl FnMut(usize) -> String) -> String {
    let mut rows: Vec<String> = (0..count.min(MOST_LISTED)).map(row).collect();
    match count {
        0 => rows.push("-".to_owned()),
        1..=MOST_LISTED => {}
        _ => rows.push(format!("and {} more", count - MOST_LISTED)),
    }
    format!("{name:<14}{}\n", rows.join(&format!("\n{:14}", "")))
}

pub(super) fn describe(guest: &mut impl Inspect, action: &Action) -> String {
    let (queue, words) = match action {
        Action::Drain(Part::Ticks(task)) => ("tick", task_in_words(guest, *task)),
        Action::Drain(Part::Jobs) => ("promise job", job_in_words(guest, 0)),
        Action::Drain(Part::Rejections) => ("drain", "reporting rejections".to_owned()),
        Action::Step(Step::Timer(task)) => ("timers", task_in_words(guest, *task)),
        Action::Step(Step::Immediate(task)) => ("check", task_in_words(guest, *task)),
        Action::Step(Step::Completion(completion)) => ("poll", task_in_words(guest, completion.task)),
        Action::Step(Step::Socket(_)) => ("socket", "telling a socket's listeners".to_owned()),
        Action::Step(_) => ("loop", "Node's own work".to_owned()),
    };
    format!("[{} ms, {queue}] {words}", guest.process().elapsed_ms().floor())
}

fn task_in_words(guest: &mut impl Inspect, task: Task) -> String {
    if task == Task::INTERNAL {
        return "Node's own work".to_owned();
    }
    let origin = guest.origin_of(task);
    with_place(guest, origin)
}

fn job_in_words(guest: &mut impl Inspect, index: usize) -> String {
    let origin = guest.origin_of_job(index);
    with_place(guest, origin)
}

fn with_place(guest: &impl Inspect, Origin { what, span, queued_at }: Origin) -> String {
    let sources = guest.sources();
    let Some(location) = span.or(queued_at).map(|span| sources.locate(span.start)) else { return what };
    format!("{what} at {}:{}", sources.name(location.file), location.line)
}
