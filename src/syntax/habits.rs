//! How `.el` spells what people type out of habit, mostly from JavaScript.

use crate::diagnostic::{Diagnostic, quote};
use crate::source::Span;

/// The error for a word or symbol of another language, given the hint from one of the tables below.
pub(crate) fn foreign(spelling: &str, span: Span, hint: &str) -> Diagnostic {
    Diagnostic::new(format!("{} is not part of this language", quote(spelling)), span).hint(hint)
}

/// For a global name, or for `object.field`.
pub(crate) fn global(spelling: &str) -> Option<&'static str> {
    Some(match spelling {
        "setTimeout" => "write `timeout 10 { ... }`",
        "setInterval" => "write `interval 10 { ... }`",
        "setImmediate" => "write `immediate { ... }`",
        "clearTimeout" | "clearInterval" | "clearImmediate" => "write `cancel handle`",
        "process.nextTick" | "nextTick" => "write `tick { ... }`",
        "queueMicrotask" => "write `then { ... }`",
        "process.on" | "process.once" => "write `on exit as code { ... }`",
        "process.exit" => "write `exit(code)`",
        "process.exitCode" => "write `exitCode(code)`",
        "console.log" | "console" | "print" | "println" | "puts" | "echo" => "write `log a, b`",
        "Promise.resolve" => "write `resolve(value)`, or `then { ... }` for `Promise.resolve().then(...)`",
        "Promise.reject" => "write `reject(reason)`",
        "Promise.all" => "write `all(list)`",
        "Promise.race" => "write `race(list)`",
        "Promise.any" => "write `any(list)`",
        "Promise.allSettled" => "write `allSettled(list)`",
        "Promise" | "Promise.withResolvers" => {
            "`deferred()` gives a record of `promise`, `resolve` and `reject`"
        }
        "fs.readFile" | "fs.readFileSync" | "fs" => {
            "write `read path as text { ... }`, or `await readFile(path)`"
        }
        "fs.writeFile" | "fs.writeFileSync" | "writeFile" => "write `write path, text { ... }`",
        "fs.appendFile" | "fs.appendFileSync" | "appendFile" => "write `append path, text { ... }`",
        "fs.stat" | "fs.statSync" | "fs.existsSync" => "write `stat path as info { ... }`",
        "fs.unlink" | "fs.unlinkSync" | "fs.rm" | "fs.rmSync" | "unlink" => "write `remove path { ... }`",
        "net.createServer" | "createServer" => "write `listen port as socket { ... }`",
        "net.connect" | "net.createConnection" => "write `connect port as socket { ... }`",
        "net" => "write `listen port as socket { ... }` or `connect port as socket { ... }`",
        "Worker" => "write `work f(x) as result { ... }`",
        "Date.now" | "performance.now" | "Date" => "write `now()`",
        "Math.floor" | "Math.abs" | "Math.sqrt" | "Math.min" | "Math.max" | "Math.random" => {
            "leave out `Math.`"
        }
        "Math" => "the built-in functions are `floor`, `abs`, `sqrt`, `min`, `max` and `random`",
        "process" => "use `tick { ... }`, `on exit { ... }`, `exit(code)` or `exitCode(code)`",
        "Object.keys" => "write `keys(record)`",
        "JSON.stringify" | "String" => "write `str(value)`",
        "Number" | "parseInt" | "parseFloat" => "write `num(text)`",
        "Error" | "TypeError" | "RangeError" => "write `error(\"message\")`",
        "null" | "undefined" | "None" => "write `nil`",
        "NaN" => "write `0 / 0`",
        "Infinity" => "write `1 / 0`",
        "require" => "there are no modules: timers, promises and `read` are built in",
        "this" | "arguments" => "pass what a function needs as a parameter",
        _ => return None,
    })
}

/// For a method of Node's sockets and servers that is given a callback.
pub(super) fn method(name: &str) -> Option<&'static str> {
    Some(match name {
        "on" | "once" => "write `on socket.data as chunk { ... }`",
        "write" => "write `write socket, data { ... }`",
        "listen" => "write `let server = listen port as socket { ... }`, then `on server.listening { ... }`",
        _ => return None,
    })
}

/// For a word that is a keyword elsewhere and an ordinary name here.
pub(crate) fn keyword(word: &str) -> Option<&'static str> {
    Some(match word {
        "const" | "var" => "declare a variable with `let`",
        "function" | "def" | "func" => "write `fn name(a, b) { ... }`, or `fn(a, b) { ... }` as a value",
        "new" => "make an error with `error(\"message\")`, and a promise with `deferred()`",
        "class" => "use a record whose fields are functions",
        "import" | "export" => "there are no modules: timers, promises and `read` are built in",
        "switch" | "elif" | "elsif" | "elseif" => "write `if a { ... } else if b { ... }`",
        "do" | "loop" => "write `while condition { ... }`",
        "of" => "write `for item in list { ... }`",
        "typeof" | "instanceof" => {
            "compare the value or one of its fields, as in `error.name == \"TypeError\"`"
        }
        "delete" => "assign `nil` to the field",
        "and" => "write `&&`",
        "or" => "write `||`",
        "not" => "write `!`",
        _ => return None,
    })
}

pub(super) fn symbol(symbol: &str) -> Option<&'static str> {
    Some(match symbol {
        "=>" => "write a function as `fn(a, b) { return a + b }`",
        "===" => "write `==`, which never converts its operands",
        "!==" => "write `!=`, which never converts its operands",
        "++" => "write `x += 1`",
        "--" => "write `x -= 1`, or `-(-x)` to negate twice",
        "**" | "^" => "there is no power operator: write `x * x`",
        "?" => "choose with `if condition { ... } else { ... }`",
        "??" => "write `a || b`, or test for `nil` with `if`",
        "?." => "write `a && a.b`",
        "&" => "write `&&`; there are no bitwise operators",
        "|" => "write `||`; there are no bitwise operators",
        "..." => "pass a list, or copy its items with `for` and `push`",
        "..=" => "a range leaves out its end: write `0..n + 1`",
        _ => return None,
    })
}

/// The error for `.then(f)`, `.catch(f)` or `.finally(f)`. Any other field gives nothing.
pub(crate) fn called_link(field: &str, span: Span) -> Option<Diagnostic> {
    let usage = match field {
        "then" => ".then as value { ... }",
        "catch" => ".catch as error { ... }",
        "finally" => ".finally { ... }",
        _ => return None,
    };
    Some(
        Diagnostic::new(format!("`.{field}` takes a block, not a function"), span)
            .hint(format!("write `{usage}`")),
    )
}
