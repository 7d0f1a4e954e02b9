//! The frame of a program: its listeners, and the stages that `beforeExit` starts one by one.

use super::{Generator, Kind, Place, Source};

impl Generator {
    pub(super) fn program(&mut self) -> String {
        let (total, seen) = (self.declare("total", Kind::Counter), self.declare("seen", Kind::List));
        let (state, trail) = (self.declare("state", Kind::Record), self.declare("trail", Kind::Text));
        let data = format!("let {total} = 0\nlet {seen} = []\nlet {state} = {{n: 1}}\nlet {trail} = \"\"");
        let mut lines = vec!["log \"start\"".to_owned(), data, self.listeners()];

        let opening = if self.one_in(3) { self.scoped(Self::top_level_awaits) } else { String::new() };
        let count = self.rng.u8(1..=4);
        for stage in 0..count {
            self.is_last_stage = stage + 1 == count;
            self.budget = self.rng.u32(6..30);
            // The empty immediate revives the loop, so that `beforeExit` comes again.
            lines.push(format!("fn stage{stage}() {{\n{}\nimmediate {{ }}\n}}", self.scoped(Self::stage)));
        }
        if self.one_in(4) {
            self.budget = 3;
            lines.push(format!(
                "test \"left out\" {}",
                self.block(Place::stage(Source::Immediates).async_body())
            ));
        }
        let later: Vec<_> = (1..count).map(|stage| format!("stage{stage}")).collect();
        lines.push(format!(
            "let stages = [{}]
on beforeExit as code {{
log \"beforeExit\", code
if len(stages) > 0 {{ shift(stages)() }}
}}
on exit as code {{
log \"exit\", code, {total}, len({seen}), slice({seen}, -5), {state}, len({trail}), slice({trail}, -40)
tick {{ log \"tick after exit\" }}
then {{ log \"job after exit\" }}
}}
{opening}
stage0()",
            later.join(", ")
        ));
        lines.join("\n")
    }

    /// They come before the first stage, which never starts if one of them never settles.
    fn top_level_awaits(&mut self) -> String {
        self.budget = 6;
        let place = Place::stage(Source::Nothing);
        let waits = self.repeated(1..4, |this| {
            let awaited =
                if this.one_in(3) { this.promised_call().to_owned() } else { this.resolution(place) };
            let wait = format!("{}\nlog \"awaited\", await {awaited}", this.tick(place));
            let is_fatal = !this.catches_uncaught && this.one_in(4);
            if is_fatal { wait } else { format!("try {{\n{wait}\n}} catch as problem {{ log problem }}") }
        });
        waits.join("\n")
    }

    /// It has one request in progress at a time, and does not depend on what an earlier run has left.
    fn promised_call(&mut self) -> &'static str {
        if self.is_project && self.one_in(2) {
            // A line may have been read already, and the caller counts on the poll phase.
            return self.pick(&[
                r#"readLine().finally { return statFile("example.txt") }"#,
                r#"all([readLine(), readLine()]).finally { return statFile("example.txt") }"#,
                r#"readLine().then { return readLine() }.finally { return statFile("example.txt") }"#,
            ]);
        }
        self.pick(&[
            r#"listFolder(".").then as names { return filter(names, fn(name) { return startsWith(name, "ex") }) }"#,
            r#"listFolder("example.txt")"#,
            r#"runWork(fn(m) { m[m] = len(m); return m }, newMap(map(range(12), fn(i) { return [[i], toChunk(i)] })))
               .then as m { return [m[m], len(m), m[keys(m)[9]][0]] }"#,
            r#"writeFile("own.tmp", "a").then { return appendFile("own.tmp", "é") }
               .then { return readFile("own.tmp") }"#,
            r#"writeFile("own.tmp", "").then { return removeFile("own.tmp") }"#,
            r#"statFile("example.txt")"#,
            r#"statFile("missing.txt")"#,
            r#"removeFile("missing.txt")"#,
            r#"appendFile("missing/own.tmp", "a")"#,
            "runWork(fn(n) { return map(range(n), sqrt) }, 3)",
            "runWork(fn(n) { throw n }, 3)",
        ])
    }

    fn listeners(&mut self) -> String {
        let mut lines = Vec::new();
        if self.catches_uncaught {
            lines.push(r#"on uncaughtException as problem { log "uncaught", slice(str(problem), 0, 40) }"#);
        }
        if self.hears_rejections {
            lines.push(self.pick(&[
                r#"on unhandledRejection as reason { log "unhandled", reason }"#,
                r#"on unhandledRejection as reason { log "unhandled", reason; tick { log "after", reason } }"#,
                r#"on unhandledRejection as reason { then { log "unhandled", reason } }"#,
            ]));
        }
        // Without a listener, a late handler makes Node print a warning from a tick of its own.
        lines.push(self.pick(&[r#"on rejectionHandled { log "handled late" }"#, ""]));
        lines.join("\n")
    }

    fn stage(&mut self) -> String {
        match self.rng.u8(..if self.is_project { 12 } else { 10 }) {
            10..=11 => self.conversation(),
            0 => self.statements(Place::stage(Source::Nothing), 3..9),
            1..=5 => self.statements(Place::stage(Source::Immediates), 3..9),
            6..=7 => {
                let place = Place::stage(self.timers());
                self.statements(place, 3..9)
            }
            _ => self.reads(),
        }
    }

    fn timers(&mut self) -> Source {
        self.has_used_timers = true;
        Source::Timers { delay: self.rng.u8(1..=2) }
    }

    /// Each read starts from the callback of the one before.
    fn reads(&mut self) -> String {
        let place = Place::stage(Source::Nothing);
        let before = self.statements(place, 0..3);
        let rest = if self.one_in(2) { self.reads() } else { self.work_from_poll() };
        let found = format!("as text {{\nlog \"read\", len(text)\n{rest}\n}}");
        let missing = format!("as problem {{\nlog problem.code, problem\n{rest}\n}}");
        let read = match self.rng.u8(..6) {
            0 => format!("read \"example.txt\" {found}"),
            1 => format!("read \"missing.txt\" {{ log \"found\" }} catch {missing}"),
            2 => format!("readFile(\"example.txt\").then {found}"),
            3..=4 => {
                format!("allSettled([{}]).then as outcome {{\nlog outcome\n{rest}\n}}", self.promised_call())
            }
            _ => format!("readFile(\"missing.txt\").catch {missing}"),
        };
        format!("{before}\n{read}")
    }

    /// An immediate set in the poll phase precedes every timer set there, but one that it sets may not.
    fn work_from_poll(&mut self) -> String {
        let timers = self.timers();
        let Source::Timers { delay } = timers else { unreachable!() };
        let work = self.repeated(1..5, |this| {
            if this.one_in(2) {
                format!("immediate {}", this.callback(Place::stage(Source::Nothing)))
            } else {
                format!("timeout {delay} {}", this.callback(Place::stage(timers)))
            }
        });
        work.join("\n")
    }
}
