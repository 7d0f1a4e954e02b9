//! Writes random programs in every form of the language. They may race, throw and misuse any value.
//!
//! Variables are used soon after they are declared, and again later, since that is where a shortcut
//! that loses a value shows. Functions and callbacks share a count of calls, so every program ends.

use fastrand::Rng;

/// In a template, a capital letter after `$` stands for a random piece: see [`Generator::piece`].
/// `@{` stands for `${`.
type Templates = &'static [&'static str];

const START: &str = "let calls = 0
fn pure(a, b) { let sum = 0; for i in 0..3 { sum += a }; return [sum, b] }
fn endless(n) { return 1 + endless(n + 1) }
fn formula(a, b, c) { return -a * 2 + (b - 1) % c / a }
async fn total(a, b) { return a + b }
async fn echo(value) { return value }
async fn later(value) { await nil; return value }
";

#[rustfmt::skip]
const NUMBERS: Templates = &[
    "0", "1", "1", "2", "3", "-1", "-0", "0.5", "32767", "32768", "1e21", "(0 / 0)", "(1 / 0)",
    "($N + $N)", "($N - $N)", "($N * $N)", "($N / $N)", "($N % $N)", "($N - 1)", "($N % 2)", "(-($N))",
    "len($L)", "floor($N)", "abs($N)", "sqrt($N)", "min($N, $N)", "max($N, $N)", "num($T)", "push($L, $V)",
    "($C ? $N : $N)", "pow($N, $N)", "round($N)", "ln($N)", "sum($L)", "indexOf($L, $V)", "findIndex($L, $F)",
    "indexOf($T, $T, $N)", "len(concat(toChunk($T), $T))",
];
#[rustfmt::skip]
const TEXTS: Templates = &[
    "''", "'a'", "'12'", "'é😀'", "'a string that is long enough to become a view when it is added to'",
    "($T + $V)", "($V + $T)", "($T + $T + $T)", "str($V)", "join($L, $T)", "slice($T, $N)",
    "`@{$V}`", "`a@{$N}b@{$V}@{$T}`", "toJson($V)", "fixed($N, 2)", "trim($T)", "padStart($V, 4)", "typeOf($V)",
];
#[rustfmt::skip]
const LISTS: Templates = &[
    "[]", "[1, 2]", "[$V]", "[$V, $V, $V]", "[$P, $V]", "slice($L, $N, $N)", "keys($R)", "split($T, 'a')",
    "map($L, $F)", "map($L, $A)", "filter($L, $F)", "sort($L)", "sort([$N, $N, $N], max)", "sort($L, $F)",
    "sortBy($L, str)", "(map)($L, $F)", "concat($L, $L)", "reverse($L)", "values($R)", "range($N % 4)",
];
const RECORDS: Templates = &[
    "{a: 1}",
    "{a: $V, b: $V}",
    "{a: $N, f: $F}",
    "error($T)",
    "{'a': $V, 'a b': $V}",
    "newMap([[$V, $V], ['a', $V]])",
];
#[rustfmt::skip]
const PROMISES: Templates = &[
    "echo(1)", "total($N, $N)", "echo($V)", "echo($N)", "later($V)", "$A()", "$A($V)", "$A($V, $V)", "$A($P, $V, $V)",
    "resolve($V)", "reject($V)", "(then $K)", "$P.then $X", "$P.catch $X", "$P.finally $K", "$D.promise",
    "all([$P, $V])", "race([$P, $P])", "any([$P, $P])", "allSettled($L)", "sleep(1)", "nextImmediate()",
    "statFile('/no/such/file')", "writeFile('promised.tmp', $T)", "runWork(pure, $N, $V)", "all(map($L, later))",
    "readFile('/no/such/file')", "resolve({then: fn(yes, no) { calls += 1; if calls < 90 { yes($U) } }})",
];
#[rustfmt::skip]
const CONDITIONS: Templates = &[
    "true", "false", "$V", "$N $< $N", "$N $< $N", "$N $< 1", "$T $< $T", "$V == $V", "$V != 0", "$V $< $V",
    "($N) $< (2)", "!($C)", "($C) && ($C)", "($C) || ($C)", "($C) && ($C) || ($C)",
];
#[rustfmt::skip]
const VALUES: Templates = &[
    "nil", "true", "$N", "$N", "$N", "$T", "$L", "$R", "$P", "$P", "($C)", "($V || $V)", "($V && $V)", "$F",
    "$F()", "$F($V)", "$F($V, $V, $V)", "$L[$N]", "$T[$N]", "$R.a", "$R[$T]", "pop($L)", "shift($L)", "$H",
    "($V + $V)", "($V - 1)", "len($V)", "(tick $K)", "$V($V)", "random()",
    "($C ? $V : $V)", "($C ? $V : $C ? $V : $V)", "reduce($L, $F, $V)", "find($L, $F)", "parseJson(toJson($V))",
];
const HANDLES: Templates = &["(timeout 1 { })", "(timeout 2 $K)", "(immediate $K)"];
const SIMPLE_STATEMENTS: Templates = &[
    "log $V",
    "log $V, $V",
    "log $N, $T",
    "$n $= $N",
    "$n += $n",
    "$n += 1",
    "$n -= 1",
    "$n $= 0",
    "$v = $V",
    "$v += $V",
    "$t += $V",
    "$t = $V + $t",
    "$p = $P",
    "$L[$N] = $V",
    "$L[0] $= $N",
    "$R.a $= $N",
    "$R.b = $V",
    "push($L, $V)",
    "(push)($V, $V)",
    "$v = $C ? $V : $v",
    "$t = `@{$V}@{$t}`",
    "insert($L, 0, $V)",
    "delete($R, 'a')",
    "$F($V)",
    "$A($V)",
    "$A($V)",
    "$P.then as got { log 'then', got }",
    "$P.catch as got { log 'catch', got }",
    "$D.resolve($V)",
    "$D.reject($V)",
    "cancel $H",
    "unref $H",
    "ref $H",
    "refresh $H",
    "busy 1",
];
const COMPOUND_STATEMENTS: Templates = &[
    "if $C $B",
    "if $C $B else $B",
    "if $C $B else if $C $B else $B",
    "try $B catch $Y",
    "try $B finally $B",
    "try $B catch $Y finally $B",
    "tick $K",
    "then $K",
    "immediate $K",
    "timeout $N % 5 $K",
    "$P.then $X",
];
const RARE_STATEMENTS: Templates = &[
    "let $1 = interval 2 {\ncancel $1\nlog $U\n}",
    "let $1 = then { return $1 }",
    "let $1 = $P.then { return $1 }",
    "try { log $1() } catch $Y\nlet $2 = $V\nfn $1() { return $2 }\nlog $1()",
    "try { endless(0) } catch $Y",
    "log formula($N, $N, $N), formula($N, $V, 2), formula($N)",
    "write '/no/such/file', $T $K catch $X",
    "append '$1.tmp', $T {\nread '$1.tmp' $X\nstat '$1.tmp' $X\n}",
    "remove '/no/such/file' $K catch $X",
    "work pure($N, $V) $X catch $X",
    "let $1 = listen 0 as socket {\non socket.data $X\nclose($1)\n}\n\
     on $1.listening { connect $1.port as socket { write socket, 'hi' { end(socket) } } }",
    "on exit $X",
    "on beforeExit $X",
    "on rejectionHandled $X",
    "exitCode(3)",
    "if $C { exit(4) }",
];

pub fn program(seed: u64) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        names: Vec::new(),
        serial: 0,
        fuel: 0,
        place: Place::default(),
    };
    let mut text = START.to_owned();
    for event in ["uncaughtException", "unhandledRejection"] {
        if !generator.one_in(5) {
            text += &format!("on {event} as problem {{ log '{event}', problem }}\n");
        }
    }
    generator.place.in_async = generator.one_in(3);
    for _ in 0..generator.rng.u8(2..6) {
        generator.fuel = 30;
        text += &generator.statement();
        text += "\n";
    }
    generator.fuel = 80;
    let body = generator.function_body(true, &[]);
    text + &format!("async fn main() {body}\nmain()\n") + &generator.summary(0)
}

struct Generator {
    rng: Rng,
    /// What is in scope and initialised, with the letter of its kind, or `I` if it cannot be assigned.
    names: Vec<(String, char)>,
    serial: u32,
    /// How many more templates with pieces in them may be used.
    fuel: u32,
    place: Place,
}

#[derive(Clone, Copy, Default)]
struct Place {
    in_function: bool,
    in_async: bool,
    in_loop: bool,
    in_try: bool,
    /// How deep in an expression.
    depth: u8,
}

impl Generator {
    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn fresh(&mut self, kind: char) -> String {
        self.serial += 1;
        format!("{}{}", kind.to_ascii_lowercase(), self.serial)
    }

    fn known(&mut self, kinds: &str) -> Option<String> {
        let names: Vec<_> = self.names.iter().rev().filter(|(_, kind)| kinds.contains(*kind)).collect();
        let among = if self.rng.bool() { names.len() } else { names.len().min(2) };
        self.rng.choice(&names[..among]).map(|(name, _)| name.clone())
    }

    fn expand(&mut self, template: &str) -> String {
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        let own_names = [self.fresh('x'), self.fresh('y')];
        for part in parts {
            text += &match part.as_bytes()[0] {
                digit @ (b'1' | b'2') => own_names[usize::from(digit - b'1')].clone(),
                letter => self.piece(letter.into()),
            };
            text += &part[1..];
        }
        text.replace("@{", "${")
    }

    fn one_of(&mut self, templates: Templates) -> String {
        let template = templates[self.rng.usize(..templates.len())];
        self.expand(template)
    }

    /// A small letter is a variable to assign to. `B` is a block and `K` a callback, and `Y` and `X` are the
    /// same with `as`. `U` is a value with no `await` in it.
    fn piece(&mut self, letter: char) -> String {
        match letter {
            '<' => self.one_of(&["<", "<=", ">", ">=", "==", "!="]),
            '=' => self.one_of(&["=", "+=", "+=", "-=", "*=", "/=", "%="]),
            'U' => {
                let in_async = std::mem::take(&mut self.place.in_async);
                let value = self.expression('V');
                self.place.in_async = in_async;
                value
            }
            'B' => self.block(self.place, &[]),
            'K' => self.function_body(false, &[]),
            'X' | 'Y' => {
                let name = self.fresh('V');
                let names = [(name.clone(), 'V')];
                let block = if letter == 'X' {
                    self.function_body(false, &names)
                } else {
                    self.block(self.place, &names)
                };
                format!("as {name} {block}")
            }
            'a'..='z' => {
                self.known(&letter.to_uppercase().to_string()).unwrap_or_else(|| "[0][0]".to_owned())
            }
            kind => self.expression(kind),
        }
    }

    fn expression(&mut self, kind: char) -> String {
        let is_leaf = self.fuel == 0 || self.place.depth > 2;
        let kinds = match kind {
            'V' => "VNTLRPI",
            'N' => "NI",
            _ => &kind.to_string(),
        };
        if (is_leaf || self.rng.bool())
            && let Some(name) = self.known(kinds)
        {
            return name;
        }
        self.fuel = self.fuel.saturating_sub(1);
        self.place.depth += 1;
        let templates = match kind {
            'V' | 'N' if self.place.in_async && !is_leaf && self.one_in(4) => {
                if kind == 'V' {
                    &["(await $P)", "(await $V)"][..]
                } else {
                    &["(await echo($N))"]
                }
            }
            'N' => NUMBERS,
            'T' => TEXTS,
            'L' => LISTS,
            'R' => RECORDS,
            'P' => PROMISES,
            'C' => CONDITIONS,
            'H' => HANDLES,
            'D' => &["deferred()"],
            'F' => &["pure", "[str][0]"],
            'A' => &["echo", "later"],
            _ => VALUES,
        };
        let text = if matches!(kind, 'F' | 'A') && !is_leaf && self.rng.bool() {
            format!("({})", self.function(kind, ""))
        } else if is_leaf {
            let leaves: Vec<_> = templates.iter().filter(|template| !template.contains('$')).collect();
            leaves[self.rng.usize(..leaves.len())].to_string()
        } else {
            self.one_of(templates)
        };
        self.place.depth -= 1;
        if text.starts_with(['{', '-']) || (kind == 'V' && text.starts_with(char::is_numeric)) {
            format!("({text})")
        } else {
            text
        }
    }

    fn function(&mut self, kind: char, name: &str) -> String {
        let parameters: Vec<_> = (0..self.rng.u8(..3)).map(|_| (self.fresh('V'), 'V')).collect();
        let list = parameters.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(", ");
        let keyword = if kind == 'A' { "async fn" } else { "fn" };
        format!("{keyword} {name}({list}) {}", self.function_body(kind == 'A', &parameters))
    }

    fn function_body(&mut self, in_async: bool, parameters: &[(String, char)]) -> String {
        let body = self.block(Place { in_function: true, in_async, ..Place::default() }, parameters);
        body.replacen('{', "{\ncalls += 1; if calls > 60 { return }", 1)
    }

    fn block(&mut self, place: Place, names: &[(String, char)]) -> String {
        let (outer, scope) =
            (std::mem::replace(&mut self.place, Place { depth: 0, ..place }), self.names.len());
        self.names.extend_from_slice(names);
        let mut text = "{\n".to_owned();
        for _ in 0..self.rng.u32(..=(self.fuel / 8).min(7)) + self.fuel / 40 {
            text += &self.statement();
            text += "\n";
        }
        if !self.one_in(4) {
            text += &self.summary(scope);
        }
        text += &match self.rng.u8(..12) {
            0..=2 if place.in_loop => self.one_of(&["break", "continue"]),
            3..=6 if place.in_function => self.one_of(&["return $V", "return $N", "return $P", "return"]),
            7 if place.in_function || place.in_try => self.expand("throw $V"),
            8 if place.in_function => self.one_of(&["$F($V)", "$A($V)", "tick $K"]),
            _ => String::new(),
        };
        self.names.truncate(scope);
        self.place = outer;
        text + "\n}"
    }

    /// Logs the variables from the `first` on.
    fn summary(&mut self, first: usize) -> String {
        let names: String = self.names[first..].iter().map(|(name, _)| format!(", {name}")).collect();
        format!("log '{}'{names}\n", self.fresh('b'))
    }

    fn statement(&mut self) -> String {
        self.fuel = self.fuel.saturating_sub(1);
        match self.rng.u8(..24) {
            0..=5 => self.declaration(),
            6..=9 if self.place.in_async => self.awaiting(),
            6..=7 => self.declaration(),
            // An error would end most programs early.
            _ if !self.place.in_try && (!self.place.in_function || self.rng.bool()) => {
                let (place, scope) = (self.place, self.names.len());
                self.place.in_try = true;
                let statement = self.statement();
                let summary = self.summary(scope);
                self.names.truncate(scope);
                self.place = place;
                format!("try {{\n{statement}\n{summary}}} catch as problem {{ log problem }}")
            }
            10..=13 => self.one_of(COMPOUND_STATEMENTS),
            14..=15 => self.repetition(),
            16 => self.one_of(RARE_STATEMENTS),
            _ => self.one_of(SIMPLE_STATEMENTS),
        }
    }

    fn declaration(&mut self) -> String {
        let kind = char::from(b"NNNVTLRPPDHFFAA"[self.rng.usize(..15)]);
        let name = self.fresh(kind);
        let text = if matches!(kind, 'F' | 'A') && !self.one_in(3) {
            self.function(kind, &name)
        } else {
            // Outside a function, a value that is too involved would often end the program.
            let depth = self.place.depth;
            self.place.depth = if self.place.in_function || self.place.in_try { depth } else { 2 };
            let value = self.expression(kind);
            self.place.depth = depth;
            format!("let {name} = {value}")
        };
        self.names.push((name, kind));
        text
    }

    fn awaiting(&mut self) -> String {
        if self.rng.bool() {
            return self.one_of(&[
                "await $P",
                "await $V",
                "log await $P",
                "$v = await $P",
                "$n += await $P",
                "log await total($N, $V)",
                "log await total($N, $N)",
                "log await formula($N, $N, $V)",
                "log 1 + formula($V, $N, $N)",
            ]);
        }
        let (name, value) = (self.fresh('P'), self.expression('P'));
        self.names.push((name.clone(), 'P'));
        let usage =
            self.one_of(&["await @", "log await @", "let $1 = await @\nlog $1", "log await @, await @"]);
        format!("let {name} = {value}\n{}", usage.replace('@', &name))
    }

    fn repetition(&mut self) -> String {
        let name = self.fresh('I');
        let place = Place { in_loop: true, ..self.place };
        if self.one_in(3) {
            let condition = self.expression('C');
            let body = self.block(place, &[(name.clone(), 'I')]);
            return format!(
                "let {name} = 0\nwhile {name} < 3 && ({condition}) {{\n{name} += 1{}",
                &body[1..]
            );
        }
        let sequence = self.one_of(&["0..2", "0..3", "($N % 3)..($N % 4)", "slice($L, 0, 3)"]);
        format!("for {name} in {sequence} {}", self.block(place, &[(name.clone(), 'I')]))
    }
}
