//! A program that meets a row of "Differences from Node" in `docs/javascript.md` gets no proof.

use super::{Listing, explore};
use crate::cases::UNMODELLED_ON_10;
use crate::support::{Scratch, assert_none, files_in, project_path, stem_of, text_of};

/// Files beside each program.
const MODULES: &[(&str, &str)] = &[
    ("leaf.mjs", "export default 1;"),
    ("left.mjs", "import './leaf.mjs';"),
    ("cycle.mjs", "import './cycle.mjs'; import './left.mjs';"),
    ("thenable.mjs", "export const then = (resolve) => resolve(1);"),
    ("broken.mjs", "export export"),
    ("failing.cjs", "throw 1;"),
    ("doubtful.cjs", "module.exports = { get a() {} };"),
    ("two-labels.cjs", "a: b: for (let i = 0; i < 1; i++) continue a;"),
];

/// How the row starts, a profile, and a line of JavaScript that meets the difference.
const ROWS: &[(&str, &str, &str)] = &[
    ("`import()`", "18", "import('./leaf.mjs')"),
    ("`import()`", "20", "import('./leaf.mjs')"),
    ("`import()`", "26", "import('./cycle.mjs')"),
    ("`import()`", "26", "import('./leaf.mjs'), import('./leaf.mjs')"),
    ("`import()`", "26", "import('./thenable.mjs')"),
    ("`import()`", "26", "import('./broken.mjs').catch(() => {})"),
    ("`import()`", "26", "import('./failing.cjs').catch(() => {})"),
    ("`import()`", "26", "require('./leaf.mjs'), import('./leaf.mjs')"),
    ("Importing CommonJS", "26", "import('./doubtful.cjs')"),
    ("`yield*`", "18", "(async function* () { yield* [1] })().next()"),
    (
        "`yield*`",
        "26",
        "{ const g = (async function* () { yield* [1, 2] })(); g.next().then(() => g.return(Promise.reject()).catch(() => {})) }",
    ),
    ("`await using`", "26", "(async () => { await using nothing = null })()"),
    ("`await using`", "26", "new AsyncDisposableStack().disposeAsync()"),
    ("`AsyncLocalStorage`", "26", "setImmediate(() => require('async_hooks'))"),
    (
        "`AsyncLocalStorage`",
        "22",
        "{ require('async_hooks'); const timer = setTimeout(() => setImmediate(() => clearTimeout(timer.refresh()))) }",
    ),
    (
        "`AsyncLocalStorage`",
        "22",
        "{ const storage = new (require('async_hooks').AsyncLocalStorage)(); storage.run(1, () => require('net').connect(1, '127.0.0.1').on('error', () => setImmediate(() => storage.getStore()))) }",
    ),
    (
        "Uncaught errors",
        "26",
        "{ process.on('uncaughtException', () => {}); for (const n of [1, 2, 3]) process.nextTick(() => { throw new Error() }) }",
    ),
    (
        "Uncaught errors",
        "26",
        "{ process.on('uncaughtException', () => {}); require('fs').stat('.', () => { setImmediate(() => {}); process.nextTick(() => {}); throw 1 }) }",
    ),
    (
        "Uncaught errors",
        "26",
        "{ process.on('uncaughtException', () => {}); setImmediate(() => require('fs').stat('.', () => { setImmediate(() => {}); process.nextTick(() => {}); throw 1 })) }",
    ),
    (
        "Uncaught errors",
        "22",
        "{ process.on('uncaughtException', () => process.nextTick(() => {})); const { port1, port2 } = new MessageChannel(); port1.once('message', () => {}); require('fs').stat('.', () => { port2.postMessage(1); throw new Error() }) }",
    ),
    ("Profile 10", "10", "require('stream')"),
    ("Profile 10", "10", "console.log({ a: [{}] })"),
    ("Profile 10", "10", "[2, 1].sort((a, b) => a - b)"),
    ("Profile 10", "10", "(async () => { for await (const item of [1]); })()"),
    ("Profile 10", "10", "{ const timer = setInterval(() => clearInterval(timer), 1) }"),
    ("Profile 10", "10", "setTimeout(() => {}, 1.5)"),
    ("Profile 10", "10", "setTimeout(() => {}, 1), setTimeout(() => {}, 2)"),
    ("Profile 10", "10", "setTimeout(() => {}, 1).unref()"),
    ("The messages", "26", "try { BigInt(1.5) } catch (error) { error.message }"),
    ("The messages", "26", "try { JSON.parse('{') } catch (error) { console.log(`${error}`) }"),
    (
        "The messages",
        "26",
        "{ const it = Promise.withResolvers(); it.resolve(it.promise); it.promise.catch((error) => console.log(error.message)) }",
    ),
    ("The messages", "26", "try { const [first] = null } catch (error) { error.message }"),
    ("The messages", "26", "try { require('assert')(1 > 2) } catch (error) { console.log(error.message) }"),
    ("Stack traces", "26", "new Error().stack"),
    ("Stack traces", "26", "console.log(new Error())"),
    ("Stack traces", "26", "Error.prepareStackTrace = () => ''"),
    ("`eval`", "26", "eval('for (let i = 0; i < 1; i++) continue')"),
    ("`eval`", "26", "new Function('return async () => { await 0 }')"),
    ("`eval`", "26", "Function.call(null, 'for (let i = 0; i < 1; i++) continue')"),
    ("`eval`", "26", "{ const run = eval; run('for (let i = 0; i < 1; i++) continue') }"),
    ("`continue a`", "26", "try { require('./two-labels.cjs') } catch {}"),
    ("A call with", "26", "try { Math.max(...Array(70000).fill(0)) } catch {}"),
    ("`new`", "26", "try { new process.cwd() } catch {}"),
    ("`toLocaleString`", "26", "(1000).toLocaleString()"),
    ("`toLocaleString`", "26", "new Date(0).toLocaleDateString()"),
    ("`toLocaleString`", "26", "[1000].toLocaleString()"),
    ("A date as text", "26", "`${new Date(0)}`"),
    ("`localeCompare`", "26", "'é'.localeCompare('f')"),
    ("`localeCompare`", "26", "'a2'.localeCompare('a10', 'en', { numeric: true })"),
    ("`Math.sin`", "26", "Math.acosh(3)"),
    ("`Math.sin`", "26", "{ const { hypot } = Math; hypot(5, 12) }"),
    ("`Math.sin`", "22", "10 ** -5"),
    ("`Math.sin`", "22", "{ let root = 125; root **= 1 / 3 }"),
    ("`Math.sin`", "22", "Math.pow(7, 23)"),
    ("`Math.sin`", "26", "(0.5).toString(3)"),
    ("`RegExp.$1`", "26", "/(a)/.test('a') && RegExp.$1"),
    ("`WeakRef`", "26", "{ const weak = new WeakRef({}); setTimeout(() => weak.deref()) }"),
    ("`WeakRef`", "26", "new FinalizationRegistry(() => {}).register({}, 1)"),
    (
        "Patching",
        "26",
        "{ const { push } = Array.prototype; Array.prototype.push = function (...all) { return push.apply(this, all) } }",
    ),
    ("Patching", "26", "Object.defineProperty(Map.prototype, 'clear', { value() {} })"),
    ("Patching", "26", "globalThis.Set = class extends Set {}"),
    ("Patching", "26", "Object.getPrototypeOf(new Set()).clear = () => {}"),
    ("Patching", "26", "[].__proto__.copyWithin = () => {}"),
    ("Patching", "26", "delete Array.prototype.copyWithin"),
    ("A small `Buffer`", "26", "new Uint8Array(Buffer.from('a').buffer)"),
    ("Printing", "26", "console.log(new Set([1]).values())"),
    ("Printing", "26", "(function () { console.log(this) })()"),
    ("Printing", "26", "console.log(module)"),
    ("Printing", "26", "console.log(process.versions)"),
    ("Printing", "26", "+setTimeout(() => {})"),
    ("Printing", "26", "`${require('fs').readFile}`"),
    ("Printing", "26", "console.log(setImmediate(() => {}))"),
    ("Printing", "26", "require('util').inspect([], { showHidden: true })"),
    ("Printing", "26", "setTimeout(() => {})._idleStart"),
    ("`localhost`", "26", "require('net').connect(1, 'localhost').on('error', () => {})"),
    (
        "`localhost`",
        "26",
        "{ const server = require('net').createServer().listen(0, 'localhost', () => server.close()) }",
    ),
    ("A socket's events", "26", "new (require('net').Socket)().once('pause', () => {})"),
    ("`URL`", "18", "new URL('http://a/^|').href"),
    ("`process.stdout`", "26", "process.stdout.end()"),
    ("`process.stdout`", "26", "process.stdout instanceof require('stream').Readable"),
    ("`fs.mkdtemp`", "26", "require('fs').mkdtempSync('a')"),
    (
        "A port's",
        "26",
        "{ const { port1, port2 } = new MessageChannel(), socket = new (require('net').Socket)(); port1.on('message', () => port1.close()); port2.postMessage(1) }",
    ),
    ("`os`", "26", "require('os').freemem()"),
    ("`os`", "26", "require('os').cpus()[0].times"),
];

/// Rows that no simulated run can show in its output.
const UNSEEN: &[&str] = &["Growing a string", "Output to a pipe"];

/// Each is close to a difference, and does not meet it.
const NEAR_MISSES: &[(&str, &str)] = &[
    ("26", "import('./left.mjs').then(() => import('./left.mjs'))"),
    ("22", "(async function* () { yield* [1] })().next()"),
    ("10", "setTimeout(() => console.log(1)), setTimeout(() => console.log(2))"),
    ("26", "try { BigInt(1.5) } catch (error) { console.log(error.name) }"),
    ("26", "try { null.a } catch (error) { console.log(error.message) }"),
    (
        "22",
        "{ process.on('uncaughtException', () => {}); require('fs').stat('.', () => { setImmediate(() => {}); process.nextTick(() => {}); throw 1 }) }",
    ),
    (
        "26",
        "{ process.on('uncaughtException', () => {}); setImmediate(() => { process.nextTick(() => {}); throw { get a() { process.exit(1) } } }); setImmediate(() => {}) }",
    ),
    ("26", "console.log(new TypeError('mine').message)"),
    ("26", "console.log(eval('1 + 1'), 'a'.localeCompare('B'))"),
    (
        "22",
        "{ const storage = new (require('async_hooks').AsyncLocalStorage)(); storage.enterWith(0); require('net').connect(1, '127.0.0.1').on('error', () => storage.run(1, () => storage.getStore())) }",
    ),
    ("22", "2 ** 1000 + 10 ** 15 + 1.5 ** 4 + Math.pow(-3, 3) + 9 ** 0.5 + 2 ** 3 ** 2, 3n ** 99n"),
    ("26", "Math.log2(8) + Math.cos(0) + Math.sqrt(2) + (255).toString(36) + (0.5).toString(2)"),
    ("26", "console.log(Buffer.from('abcd').subarray(1).readUInt16BE(), Buffer.from('a'))"),
    ("26", "console.log(new WeakRef({}).deref())"),
    ("26", "Array.prototype.last = function () {}, Array.prototype.slice.call([])"),
    ("26", "console.log(new URL('http://a/b?c').href, require('os').cpus().length > 0)"),
];

fn second_line(code: &str) -> Scratch {
    let scratch = Scratch::named("a.cjs", &format!("// The next line matters.\n{code};\n"));
    for (name, text) in MODULES {
        std::fs::write(scratch.program.with_file_name(name), text).unwrap();
    }
    scratch
}

#[test]
fn each_difference_withholds_the_proof_and_names_the_line() {
    let mut complaints = Vec::new();
    for (_, profile, code) in ROWS {
        let outcome = explore(&second_line(code).program, &["--node", profile, "--expect-one"]);
        let reason = outcome.stdout.lines().find(|line| line.starts_with("The search is incomplete"));
        let place = ["doubtful.cjs", "two-labels.cjs"].into_iter().find(|file| code.contains(file));
        let names_it = reason.is_some_and(|reason| reason.contains(place.unwrap_or("at line 2")));
        if !names_it || outcome.stdout.contains("guaranteed") || outcome.exit != Some(1) {
            complaints.push(format!("{code} on Node {profile}: {outcome:?}"));
        }
    }
    assert_none(&complaints);
}

#[test]
fn every_row_of_the_manual_is_tried() {
    let manual = text_of(&project_path("docs/javascript.md"));
    let table = manual.split_once("## Differences from Node").unwrap().1.lines();
    let rows: Vec<_> = table.filter_map(|line| line.strip_prefix("| ")).skip(1).collect();
    let starts: Vec<_> = ROWS.iter().map(|row| row.0).chain(UNSEEN.iter().copied()).collect();
    let untried = rows.iter().filter(|row| !starts.iter().any(|start| row.starts_with(start)));
    let unlisted = starts.iter().filter(|start| !rows.iter().any(|row| row.starts_with(**start)));
    assert_none(&untried.chain(unlisted).map(ToString::to_string).collect::<Vec<_>>());
}

#[test]
fn a_program_that_meets_none_keeps_its_proof() {
    for (profile, code) in NEAR_MISSES {
        let listing = Listing::of(&second_line(code).program, &["--node", profile]);
        assert!(listing.is_complete() && listing.orders()[0]["exit"] == 0, "{code}: {}", listing.0);
    }
}

#[test]
fn an_assertion_that_ends_the_program_keeps_the_proof() {
    let listing = Listing::of(&second_line("require('assert')(1 > 2)").program, &[]);
    assert!(listing.is_complete() && listing.orders()[0]["exit"] == 1, "{}", listing.0);
}

#[test]
fn a_difference_that_only_a_rare_order_meets_counts_too() {
    let code = "let late; setTimeout(() => late && new Error().stack); setImmediate(() => late = true)";
    assert!(!Listing::of(&second_line(code).program, &[]).is_complete());
}

#[test]
fn a_printed_stack_changes_no_order_and_no_exit_code() {
    let scratch = second_line("console.log(new Error('a'))");
    assert_eq!(explore(&scratch.program, &["--expect-pass"]).exit, Some(0));
    let scratch = second_line("process.exitCode = +new Error().stack.includes('node:internal')");
    assert_eq!(explore(&scratch.program, &["--expect-pass"]).exit, Some(1));
}

#[test]
fn a_device_is_refused_in_javascript_and_proves_nothing_in_el() {
    let code =
        "require('fs').createReadStream('/dev/zero', { end: 7 }).on('error', () => console.log('caught'))";
    let outcome = explore(&second_line(code).program, &[]);
    assert!(outcome.stdout.contains("the device or pipe `/dev/zero` is not modelled"), "{outcome:?}");
    assert!(!outcome.stdout.contains("caught\n"), "{outcome:?}");
    let listing = Listing::of_text("read '/dev/zero' { log 'done' } catch { log 'failed' }", &[]);
    assert!(listing.0["gaps"][0].as_str().unwrap().contains("opens `/dev/zero`"), "{}", listing.0);
}

#[test]
fn the_habits_of_node_10_withhold_the_proof_in_el_too() {
    let mut cases = [files_in("tests/cases/rules", "el"), files_in("tests/cases/field", "el")].concat();
    cases.retain(|case| UNMODELLED_ON_10.contains(&stem_of(case)));
    assert_eq!(cases.len(), UNMODELLED_ON_10.len());
    for case in cases {
        let listing = Listing::of(&case, &["--node", "10"]);
        assert!(listing.0["gaps"].to_string().contains("Node 10 has habits"), "{}", case.display());
    }
}
