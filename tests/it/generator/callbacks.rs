//! Everything that runs later: immediates, timers and promises.

use super::{Generator, Kind, Place, Source};

impl Generator {
    /// A handled error in a tick abandons the drain, and V8's own housekeeping may start the next.
    pub(super) fn tick(&mut self, place: Place) -> String {
        let block = if self.catches_uncaught { self.block(place.callback()) } else { self.callback(place) };
        format!("tick {block}")
    }

    /// The block of a tick, an immediate or a timer, which may end in an uncaught error.
    pub(super) fn callback(&mut self, place: Place) -> String {
        self.block_with(place.callback(), |this, _| {
            // A handled error leaves ticks waiting for the next drain, and once there have been
            // timers, even cancelled ones, the clock decides when that comes.
            let throws =
                if this.catches_uncaught { !this.has_used_timers && this.one_in(4) } else { this.one_in(60) };
            if throws { this.throw() } else { String::new() }
        })
    }

    /// A block whose result settles a promise.
    pub(super) fn reaction(&mut self, place: Place) -> String {
        self.block_with(place, |this, place| match this.rng.u8(..6) {
            0 => this.throw(),
            1..=3 => format!("return {}", this.resolution(place)),
            _ => String::new(),
        })
    }

    pub(super) fn macrotask(&mut self, place: Place) -> String {
        let form = match place.source {
            Source::Nothing => return self.tick(place),
            Source::Immediates => "immediate".to_owned(),
            Source::Timers { delay } if self.one_in(4) => return self.interval(delay, place),
            Source::Timers { delay: 1 } => {
                format!("timeout {}", self.pick(&["1", "0", "nil", "1.5", "\"1\""]))
            }
            Source::Timers { delay } => format!("timeout {delay}"),
        };
        let callback = self.callback(place);
        let handle = self.declare("handle", Kind::Handle);
        let afterwards = match (self.rng.u8(..8), place.source) {
            (0, _) => format!("unref {handle}\nref {handle}"),
            // Left unreferenced in an earlier stage, it could race with the next stage's source.
            (1, Source::Immediates) if self.is_last_stage => format!("unref {handle}"),
            // Only a refresh that comes before any drain is sure to take effect.
            (1..=2, Source::Timers { .. }) => format!("{form} {}\nrefresh {handle}", self.callback(place)),
            _ => String::new(),
        };
        format!("let {handle} = {form} {callback}\n{afterwards}")
    }

    fn interval(&mut self, delay: u8, place: Place) -> String {
        let (left, handle) = (self.declare("left", Kind::Index), self.declare("handle", Kind::Handle));
        let countdown = format!("{{\n{left} -= 1\nif {left} == 0 {{ cancel {handle} }}");
        let callback = self.callback(place).replacen('{', &countdown, 1);
        format!("let {left} = {}\nlet {handle} = interval {delay} {callback}", self.rng.u8(1..=3))
    }

    pub(super) fn promise_statement(&mut self, place: Place) -> String {
        if self.one_in(6) {
            let gate = self.declare("gate", Kind::Deferred);
            let settle = self.settle(&gate, place);
            let form = match place.source {
                Source::Nothing => "tick".to_owned(),
                Source::Immediates => "immediate".to_owned(),
                Source::Timers { delay } => format!("timeout {delay}"),
            };
            let chain = self.chain(format!("{gate}.promise"), place);
            return format!("let {gate} = deferred()\n{form} {{\n{settle}\n}}\n{chain}");
        }
        let promise = self.promise(place);
        let chain = self.chain(promise, place);
        format!("let {} = {chain}", self.declare("p", Kind::Promise))
    }

    fn chain(&mut self, promise: String, place: Place) -> String {
        let links =
            self.repeated(0..4, |this| match this.pick(&["then", "then", "then", "catch", "finally"]) {
                "finally" => format!(".finally {}", this.reaction(place.reaction())),
                link => format!(".{link} {}", this.receiving(|this| this.reaction(place.reaction()))),
            });
        self.guarded(promise + &links.concat())
    }

    /// Where an unhandled rejection is fatal, most promises get a handler so that programs get far.
    pub(super) fn guarded(&mut self, promise: String) -> String {
        let is_fatal = !self.hears_rejections && !self.catches_uncaught;
        if self.one_in(if is_fatal { 12 } else { 2 }) {
            return promise;
        }
        let label = self.fresh("end");
        format!("{promise}.then as v {{ log \"{label}\", v; return v }}.catch as v {{ log \"{label}!\", v }}")
    }

    pub(super) fn settle(&mut self, gate: &str, place: Place) -> String {
        if self.one_in(4) {
            format!("{gate}.reject({})", self.reason())
        } else {
            format!("{gate}.resolve({})", self.resolution(place))
        }
    }

    /// Something to resolve a promise with, or to await.
    pub(super) fn resolution(&mut self, place: Place) -> String {
        match self.rng.u8(..6) {
            0..=1 => self.value(1),
            2 => self.thenable(place),
            _ => self.promise(place),
        }
    }

    fn promise(&mut self, place: Place) -> String {
        let promise = match self.rng.u8(..16) {
            0..=1 => self.known(Kind::Promise),
            2 => self.known(Kind::Deferred).map(|gate| format!("{gate}.promise")),
            3..=4 => self.known(Kind::AsyncFunction).map(|name| format!("{name}({})", self.number(1))),
            5 => Some(format!("reject({})", self.reason())),
            6..=7 => match place.source {
                Source::Nothing => None,
                Source::Immediates => Some("nextImmediate()".to_owned()),
                Source::Timers { delay } => Some(format!("sleep({delay})")),
            },
            8..=9 if self.may_nest(place) => Some(format!("then {}", self.reaction(place.reaction()))),
            10..=12 if self.may_nest(place) => {
                let inputs = self.repeated(0..4, |this| this.resolution(place)).join(", ");
                Some(format!("{}([{inputs}])", self.pick(&["all", "race", "any", "allSettled"])))
            }
            13 if self.may_nest(place) => Some(format!("resolve({})", self.resolution(place))),
            _ => None,
        };
        promise.unwrap_or_else(|| format!("resolve({})", self.value(1)))
    }

    fn thenable(&mut self, place: Place) -> String {
        let label = self.fresh("thenable");
        let result = if self.may_nest(place) { self.resolution(place) } else { self.number(1) };
        let action = match self.rng.u8(..7) {
            0 => format!("tick {{\nok({result})\n}}"),
            1 => format!("then {{\nok({result})\n}}"),
            2 => format!("fail({})\nok({result})", self.reason()),
            3 => format!("ok({result})\nok(0)\n{}", self.throw()),
            4 => self.throw(),
            _ => format!("ok({result})"),
        };
        format!("{{then: fn(ok, fail) {{\nlog \"{label}\"\n{action}\n}}}}")
    }
}
