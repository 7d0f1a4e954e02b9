//! Blocks, control flow and simple statements.

use std::ops::Range;

use super::{Generator, Kind, Place};

const MAX_DEPTH: u8 = 4;

impl Generator {
    pub(super) fn statements(&mut self, place: Place, count: Range<u8>) -> String {
        self.repeated(count, |this| this.statement(place)).join("\n")
    }

    /// A block that says that it ran, and ends with whatever `ending` writes.
    pub(super) fn block_with(
        &mut self,
        place: Place,
        ending: impl FnOnce(&mut Self, Place) -> String,
    ) -> String {
        let place = Place { depth: place.depth + 1, ..place };
        self.scoped(|this| {
            format!("{{\n{}\n{}\n{}\n}}", this.log(), this.statements(place, 0..4), ending(this, place))
        })
    }

    pub(super) fn block(&mut self, place: Place) -> String {
        self.block_with(place, |this, place| if this.one_in(3) { this.jump(place) } else { String::new() })
    }

    /// Takes one compound construct from the budget, if there is room for it here.
    pub(super) fn may_nest(&mut self, place: Place) -> bool {
        let has_room = self.budget > 0 && place.depth < MAX_DEPTH;
        self.budget -= u32::from(has_room);
        has_room
    }

    fn statement(&mut self, place: Place) -> String {
        if place.in_async && self.one_in(3) {
            let awaited = self.resolution(place);
            let name = self.declare("got", Kind::Value);
            return format!("let {name} = await {awaited}\nlog \"{name}\", {name}");
        }
        if self.one_in(4) || !self.may_nest(place) {
            return if self.one_in(3) { self.data_statement() } else { self.simple_statement(place) };
        }
        match self.rng.u8(..20) {
            0..=1 => self.tick(place),
            2..=6 => self.macrotask(place),
            7..=11 => self.promise_statement(place),
            12..=14 => self.function(place),
            15 => self.conditional(place),
            16..=17 => self.repetition(place),
            _ => self.attempt(place),
        }
    }

    fn simple_statement(&mut self, place: Place) -> String {
        let statement = match self.rng.u16(..200) {
            0..=24 => {
                let number = self.number(2);
                Some(format!("let {} = {number}", self.declare("n", Kind::Counter)))
            }
            25..=54 => self.known(Kind::Counter).map(|name| {
                format!("{name} {} {}", self.pick(&["=", "+=", "+=", "-=", "*="]), self.number(2))
            }),
            55..=79 => Some(format!("let {} = deferred()", self.declare("gate", Kind::Deferred))),
            80..=114 => self.known(Kind::Deferred).map(|gate| self.settle(&gate, place)),
            115..=139 => self.known(Kind::Handle).map(|handle| format!("cancel {handle}")),
            140..=159 => self.known(Kind::Function).map(|name| format!("log {name}({})", self.number(1))),
            160..=184 => Some(format!("try {{ log {} }} catch as problem {{ log problem }}", self.gamble())),
            185 if self.one_in(2) => Some(format!("exit({})", self.pick(&["", "0", "3"]))),
            188..=191 => {
                Some(format!("{}({})", self.pick(&["writeStdout", "writeStderr", "logError"]), self.value(1)))
            }
            192..=196 => Some(format!("try {{ {} }} catch as problem {{ log problem }}", self.assertion())),
            186..=187 => Some(format!("exitCode({})", self.rng.u8(..6))),
            _ => None,
        };
        statement.unwrap_or_else(|| self.log())
    }

    fn log(&mut self) -> String {
        let label = self.fresh("at");
        if self.one_in(2) {
            format!("log \"{label}\"")
        } else {
            format!("log \"{label}\", {}", self.value(2))
        }
    }

    fn jump(&mut self, place: Place) -> String {
        match self.rng.u8(..6) {
            0..=2 if place.in_loop => self.pick(&["break", "continue"]).to_owned(),
            0..=3 if place.may_throw => self.throw(),
            // Leaving a stage early would waste most of it.
            4 if place.depth > 1 => format!("return {}", self.value(1)),
            _ => String::new(),
        }
    }

    pub(super) fn throw(&mut self) -> String {
        format!("throw {}", self.reason())
    }

    fn function(&mut self, place: Place) -> String {
        let is_async = !self.one_in(3);
        let definition = self.scoped(|this| {
            let parameter = this.declare("n", Kind::Counter);
            let body =
                if is_async { this.reaction(place.async_body()) } else { this.block(place.callback()) };
            format!("({parameter}) {body}")
        });
        let (keyword, kind) =
            if is_async { ("async fn", Kind::AsyncFunction) } else { ("fn", Kind::Function) };
        let name = self.declare("f", kind);
        let mut call = format!("{name}({})", self.number(1));
        if is_async {
            call = self.guarded(call);
        }
        match self.rng.u8(..3) {
            0 => format!("let {name} = {keyword}{definition}\n{call}"),
            1 => format!("{keyword} {name}{definition}\n{call}"),
            _ => format!("{call}\n{keyword} {name}{definition}"),
        }
    }

    fn conditional(&mut self, place: Place) -> String {
        let mut arms = self.repeated(1..3, |this| format!("if {} {}", this.condition(2), this.block(place)));
        arms.extend(self.repeated(0..2, |this| this.block(place)));
        arms.join(" else ")
    }

    fn repetition(&mut self, place: Place) -> String {
        let place = Place { in_loop: true, ..place };
        let rounds = self.rng.u8(1..=3);
        self.scoped(|this| match this.rng.u8(..4) {
            3 => {
                let subject = this.few_entries();
                let [key, value] = ["key", "value"].map(|stem| this.declare(stem, Kind::Value));
                format!("for {key}, {value} in {subject} {}", this.block(place))
            }
            0 => format!("for {} in 0..{rounds} {}", this.declare("i", Kind::Index), this.block(place)),
            1 => {
                let items = this.repeated(0..4, |this| this.value(1)).join(", ");
                format!("for {} in [{items}] {}", this.declare("item", Kind::Value), this.block(place))
            }
            _ => {
                let i = this.declare("i", Kind::Index);
                let body = this.block(place).replacen('{', &format!("{{\n{i} += 1"), 1);
                format!("let {i} = 0\nwhile {i} < {rounds} {body}")
            }
        })
    }

    fn attempt(&mut self, place: Place) -> String {
        let (has_catch, has_finally) = [(true, false), (true, true), (false, true)][self.rng.usize(..3)];
        let inside = Place { may_throw: place.may_throw || has_catch, ..place };
        let mut text = format!("try {}", self.block_with(inside, Self::jump));
        if has_catch {
            text += &format!(" catch {}", self.receiving(|this| this.block(place)));
        }
        if has_finally {
            text += &format!(" finally {}", self.block(place));
        }
        text
    }

    /// `as name` and a block that prints what it received.
    pub(super) fn receiving(&mut self, block: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|this| {
            let name = this.declare("v", Kind::Value);
            format!("as {name} {}", block(this).replacen('{', &format!("{{\nlog \"{name}\", {name}"), 1))
        })
    }
}
