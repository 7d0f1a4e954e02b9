//! Writes small random programs whose callbacks race. Each ends whatever the timing.

use fastrand::Rng;

/// A program of 3 to 7 callbacks, each of which logs its own name. It may use `example.txt`.
pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let count = rng.usize(3..=7);
    let mut callbacks: Vec<Callback> = Vec::new();
    for index in 0..count {
        let file_calls = callbacks.iter().filter(|other| matches!(other.form, Form::Read | Form::Stat));
        let may_use_files = file_calls.count() < 2;
        let form = match rng.u8(..if index < 2 { 13 } else { 16 }) {
            0..=1 if may_use_files => Form::Stat,
            2 if may_use_files => Form::Read,
            0 | 2..=7 => Form::Timeout,
            1 | 8..=11 => Form::Immediate,
            12 => Form::Interval,
            13..=14 => Form::Tick,
            _ => Form::Then,
        };
        // What an interval scheduled would be there twice, and multiply the orders.
        let parent = (index >= 2 && rng.u8(..3) != 0).then(|| rng.usize(..index));
        let parent = parent.filter(|&parent| callbacks[parent].form != Form::Interval);
        callbacks.push(Callback { form, parent });
    }
    let mut writer = Writer { rng, callbacks: &callbacks, has_refreshed: false };
    let body = writer.body(None);
    let handles = (0..count).filter(|&index| callbacks[index].form.has_handle());
    let declarations: String = handles.map(|index| format!("let handle{index}\n")).collect();
    let flag = if writer.has_refreshed { "let refreshed = false\n" } else { "" };
    super::indented(&format!("{declarations}{flag}{body}"))
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Timeout,
    Interval,
    Immediate,
    Tick,
    Then,
    Read,
    Stat,
}

impl Form {
    fn has_handle(self) -> bool {
        matches!(self, Self::Timeout | Self::Interval | Self::Immediate)
    }
}

struct Callback {
    form: Form,
    /// The callback that schedules it, if the main script does not.
    parent: Option<usize>,
}

struct Writer<'a> {
    rng: Rng,
    callbacks: &'a [Callback],
    has_refreshed: bool,
}

impl Writer<'_> {
    fn body(&mut self, owner: Option<usize>) -> String {
        let children = (0..self.callbacks.len()).filter(|&index| self.callbacks[index].parent == owner);
        let mut statements: Vec<_> = children.map(|child| self.schedule(child)).collect();
        if let Some(action) = self.action(owner.is_some()) {
            statements.insert(self.rng.usize(..=statements.len()), action);
        }
        statements.concat()
    }

    fn schedule(&mut self, index: usize) -> String {
        let body = self.body(Some(index));
        let block = |name: &str| format!("{{\nlog \"{name} {index}\"\n{body}}}\n");
        let delay = [0, 1, 1, 2, 2, 3, 5][self.rng.usize(..7)];
        let form = self.callbacks[index].form;
        let statement = match form {
            Form::Timeout => format!("handle{index} = timeout {delay} {}", block("timeout")),
            Form::Immediate => format!("handle{index} = immediate {}", block("immediate")),
            // A block of its own, so that each start has its own count and handle.
            Form::Interval => format!(
                "if true {{\nlet left = 2\nlet own = interval {delay} {{\nlog \"interval {index}\"\n{body}\
                 left -= 1\nif left == 0 {{ cancel own }}\n}}\nhandle{index} = own\n}}\n"
            ),
            Form::Tick => format!("tick {}", block("tick")),
            Form::Then => format!("then {}", block("then")),
            Form::Read => format!("read \"example.txt\" {}", block("read")),
            Form::Stat => format!("stat \"example.txt\" {}", block("stat")),
        };
        let is_unreferenced = form.has_handle() && self.rng.u8(..10) == 0;
        if is_unreferenced { format!("{statement}unref handle{index}\n") } else { statement }
    }

    fn action(&mut self, in_callback: bool) -> Option<String> {
        let target = self.rng.usize(..self.callbacks.len());
        let form = self.callbacks[target].form;
        match self.rng.u8(..10) {
            0 => Some(format!("busy {}\n", self.rng.u8(1..=3))),
            1..=2 if in_callback && form.has_handle() => Some(format!("cancel handle{target}\n")),
            // Only once in a run, or a timer could keep itself going.
            3..=4 if in_callback && form == Form::Timeout => {
                self.has_refreshed = true;
                Some(format!(
                    "if handle{target} && !refreshed {{ refreshed = true; refresh handle{target} }}\n"
                ))
            }
            _ => None,
        }
    }
}
