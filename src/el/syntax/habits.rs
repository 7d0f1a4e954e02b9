//! How `.el` spells what people type out of habit, mostly from JavaScript.

use super::ast::Form;
use crate::source::Span;
use crate::source::diagnostic::{Diagnostic, quote};

const MATHS: &str = "the functions on numbers are `floor`, `ceil`, `round`, `trunc`, `abs`, `min`, `max`, \
    `sqrt`, `pow`, `exp`, `ln`, `log2` and `log10`";

pub(crate) const IMPORT: &str = "write `import { a, b } from \"./file.el\"`";
pub(super) const EXPORT: &str = "write `export fn name() { ... }` or `export let name = value`";
pub(super) const TEST: &str = "write `test \"what it shows\" { ... }`";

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
        "process.argv" | "argv" => "`args()` gives the program's arguments",
        "process.env" | "getenv" => "write `env(\"NAME\")`",
        "process.stdin" | "stdin" | "readline" => {
            "`await readLine()` gives the next line, or `nil` at the end"
        }
        "process.stdout" => "write `writeStdout(text)`",
        "process.stderr" => "write `writeStderr(text)`",
        "console.error" | "console.warn" | "eprintln" => "write `logError(a, b)`",
        "console.assert" => "write `assert(condition)`",
        "fs.readdir" | "fs.readdirSync" | "readdir" => "write `await listFolder(path)`",
        "Map" | "Set" => "`newMap()` gives a map, whose keys can be any values",
        "Buffer" => "`toChunk(value)` makes a chunk of a string, or of a list of chunks",
        "expect" => "write `assertEqual(actual, expected)`",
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
        "fs.writeFile" | "fs.writeFileSync" => {
            "write `write path, text { ... }`, or `await writeFile(path, text)`"
        }
        "fs.appendFile" | "fs.appendFileSync" => {
            "write `append path, text { ... }`, or `await appendFile(path, text)`"
        }
        "fs.stat" | "fs.statSync" | "fs.existsSync" => {
            "write `stat path as info { ... }`, or `await statFile(path)`"
        }
        "fs.unlink" | "fs.unlinkSync" | "fs.rm" | "fs.rmSync" | "unlink" => {
            "write `remove path { ... }`, or `await removeFile(path)`"
        }
        "net.createServer" | "createServer" => "write `listen port as socket { ... }`",
        "net.connect" | "net.createConnection" => "write `connect port as socket { ... }`",
        "net" => "write `listen port as socket { ... }` or `connect port as socket { ... }`",
        "Worker" => "write `work f(x) as result { ... }`",
        "Date.now" | "performance.now" | "Date" => "write `now()`",
        "Math.floor" | "Math.ceil" | "Math.round" | "Math.trunc" | "Math.abs" | "Math.sqrt" | "Math.pow"
        | "Math.exp" | "Math.log2" | "Math.log10" | "Math.min" | "Math.max" | "Math.random" => {
            "leave out `Math.`"
        }
        "Math.log" => "write `ln(n)`",
        "Math" => MATHS,
        "process" => "use `tick { ... }`, `on exit { ... }`, `exit(code)` or `exitCode(code)`",
        "Object.keys" => "write `keys(record)`",
        "Object.values" => "write `values(record)`",
        "Object.entries" => "write `entries(record)`",
        "Object.hasOwn" => "write `has(record, name)`",
        "Array.isArray" => "write `typeOf(value) == \"list\"`",
        "Array.from" => "write `map(range(count), fn(i) { ... })`",
        "JSON.stringify" => "write `toJson(value)`",
        "JSON.parse" => "write `parseJson(text)`",
        "JSON" => "write `toJson(value)` or `parseJson(text)`",
        "String" => "write `str(value)`",
        "Number" | "parseInt" | "parseFloat" => "write `num(text)`",
        "Error" | "TypeError" | "RangeError" => "write `error(\"message\")`",
        "null" | "undefined" | "None" => "write `nil`",
        "NaN" => "write `0 / 0`",
        "Infinity" => "write `1 / 0`",
        "require" => {
            "timers, promises and files are built in; for a file of yours, write `import { a } from \"./a.el\"`"
        }
        "this" | "arguments" => "pass what a function needs as a parameter",
        _ => return None,
    })
}

/// For a function that other languages have built in. Several are a letter away from one of ours.
pub(crate) fn function(name: &str) -> Option<&'static str> {
    Some(match name {
        "int" | "float" => "`num(text)` gives a number, and `floor(n)` a whole one",
        "sin" | "cos" | "tan" => MATHS,
        "forEach" | "each" => "write `for item in list { ... }`",
        "splice" | "unshift" => "write `insert(list, index, item)` or `removeAt(list, index)`",
        "sorted" => "write `sort(slice(list, 0))`",
        "contains" => "write `includes(list, item)`, or `has(record, name)`",
        "toFixed" | "format" => "`fixed(n, 2)` writes a number with two decimals",
        "json" | "stringify" => "write `toJson(value)` or `parseJson(text)`",
        "length" => "write `len(x)`",
        "wait" | "delay" => "write `await sleep(ms)`, or `timeout ms { ... }`",
        _ => return None,
    })
}

/// For `subject.name(arguments)`, where the subject is `kind`, as errors call it, and so has no fields.
pub(crate) fn member(kind: &str, subject: &str, name: &str, arguments: &str) -> Option<String> {
    let or = |placeholder| if arguments.is_empty() { placeholder } else { arguments };
    let call = |function: &str, rest: &str| {
        format!("write `{function}({subject}{}{rest})`", if rest.is_empty() { "" } else { ", " })
    };
    Some(match (kind, name) {
        ("a list" | "a string" | "a chunk", "length" | "size" | "len") => format!("write `len({subject})`"),
        ("a map", "size") => format!("write `len({subject})`"),
        ("a map", "get") => format!("write `{subject}[{}]`", or("key")),
        ("a map", "set") => format!("write `{subject}[key] = value`"),
        ("a map", "has" | "delete") => call(name, or("key")),
        ("a map", "keys" | "values" | "entries") => call(name, ""),
        ("a map", "forEach") => format!("write `for key, value in {subject} {{ ... }}`"),
        ("a map", _) => format!("a map has keys, and no fields: write `{subject}[\"{name}\"]`"),
        ("a chunk", "slice" | "subarray") => call("slice", or("from, to")),
        ("a chunk", "indexOf" | "includes") => call(name, or("...")),
        ("a socket", "setEncoding") => format!("write `on {subject}.text as text {{ ... }}`"),
        ("a list", "join") => format!("write `join({subject}, {})`", or("\",\"")),
        ("a list" | "a string", "slice") => format!("write `slice({subject}, {})`", or("0")),
        ("a list", "push" | "append" | "add") => format!("write `push({subject}, {})`", or("item")),
        ("a string", "split") => format!("write `split({subject}, {})`", or("separator")),
        ("a string", "substring") => format!("write `slice({subject}, {})`", or("from, to")),
        ("a string", "charAt") => format!("write `{subject}[{}]`", or("index")),
        ("a string", "concat") => "join strings with `+`".to_owned(),
        ("a list", "pop" | "shift")
        | ("a socket", "end" | "destroy" | "pause" | "resume")
        | ("a server", "close") => {
            format!("write `{name}({subject})`")
        }
        ("a list", "forEach") => format!("write `for item in {subject} {{ ... }}`"),
        ("a list", "map" | "filter" | "find" | "findIndex" | "some" | "every") => {
            call(name, or("fn(item) { ... }"))
        }
        ("a list", "reduce") => call(name, or("fn(total, item) { ... }, 0")),
        ("a list", "includes" | "indexOf" | "concat")
        | ("a string", "includes" | "indexOf" | "startsWith" | "endsWith" | "replace" | "repeat")
        | ("a string", "padStart" | "padEnd") => call(name, or("...")),
        ("a list", "sort" | "reverse") | ("a string", "trim") => call(name, arguments),
        ("a list", "splice" | "unshift") => function(name)?.to_owned(),
        ("a string", "replaceAll") => call("replace", or("...")),
        ("a string", "toUpperCase") => call("upper", ""),
        ("a string", "toLowerCase") => call("lower", ""),
        ("a number", "toFixed") => call("fixed", or("2")),
        ("a timer", "refresh") | ("a timer" | "an immediate" | "a socket" | "a server", "ref" | "unref") => {
            format!("write `{name} {subject}`")
        }
        ("a timer" | "an immediate", "cancel" | "close") => format!("write `cancel {subject}`"),
        ("a socket", "on" | "once" | "write") | ("a server", "on" | "once" | "listen") => {
            method(name)?.to_owned()
        }
        ("a server", "address") => format!("write `{subject}.port`"),
        ("a promise", _) => format!("write `{subject}{}`", link_usage(name)?),
        (_, "toString") if kind != "nil" && arguments.is_empty() => format!("write `str({subject})`"),
        _ => return None,
    })
}

/// The call that does what a form does, and gives a promise.
pub(super) fn awaitable(form: Form) -> Option<&'static str> {
    Some(match form {
        Form::Timeout => "sleep(ms)",
        Form::Immediate => "nextImmediate()",
        Form::Read => "readFile(path)",
        Form::Write => "writeFile(path, text)",
        Form::Append => "appendFile(path, text)",
        Form::Stat => "statFile(path)",
        Form::Remove => "removeFile(path)",
        Form::Work => "runWork(f, argument)",
        Form::Tick | Form::Then | Form::Interval | Form::Listen | Form::Connect => return None,
    })
}

/// The other way round.
pub(super) fn form_of_call(name: &str) -> Option<Form> {
    use Form::*;
    let is_named = |&form: &Form| awaitable(form).and_then(|call| call.split('(').next()) == Some(name);
    [Timeout, Immediate, Read, Write, Append, Stat, Remove, Work].into_iter().find(is_named)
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
        "new" => {
            "make an error with `error(\"message\")`, a promise with `deferred()` and a map with `newMap()`"
        }
        "class" => "use a record whose fields are functions",
        "match" | "switch" | "elif" | "elsif" | "elseif" => "write `if a { ... } else if b { ... }`",
        "do" | "loop" => "write `while condition { ... }`",
        "of" => "write `for item in list { ... }`",
        "typeof" => "write `typeOf(value)`",
        "instanceof" => "compare one of the value's fields, as in `error.name == \"TypeError\"`",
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
        "**" | "^" => "write `pow(x, y)`",
        "??" => "write `a || b`, or test for `nil` with `if`",
        "?." => "write `a && a.b`",
        "&" => "write `&&`; there are no bitwise operators",
        "|" => "write `||`; there are no bitwise operators",
        "..." => "pass a list, or join two with `concat(a, b)`",
        "..=" => "a range leaves out its end: write `0..n + 1`",
        _ => return None,
    })
}

fn link_usage(field: &str) -> Option<&'static str> {
    Some(match field {
        "then" => ".then as value { ... }",
        "catch" => ".catch as error { ... }",
        "finally" => ".finally { ... }",
        _ => return None,
    })
}

/// The error for `.then(f)`, `.catch(f)` or `.finally(f)`. Any other field gives nothing.
pub(crate) fn called_link(field: &str, span: Span) -> Option<Diagnostic> {
    let usage = link_usage(field)?;
    Some(
        Diagnostic::new(format!("`.{field}` takes a block, not a function"), span)
            .hint(format!("write `{usage}`")),
    )
}
