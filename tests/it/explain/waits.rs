//! A run that ends early names what was left waiting, and on what.

use serde_json::json;

use super::trace;
use crate::support::Scratch;

const UNCALLED: &str = "never settled, since nothing called its `resolve` or `reject`";

#[track_caller]
fn check(name: &str, text: &str, never_ran: &[&str]) {
    assert_eq!(trace(&Scratch::named(name, text).program, &[])["never_ran"], json!(never_ran), "{text}");
}

#[test]
fn a_wait_for_a_promise_names_where_that_was_made() {
    let text = "let gate = deferred()
        async fn main() { await all([gate.promise]) }
        main()
          .then { }
        race([1, deferred().promise])";
    check(
        "a.el",
        text,
        &[
            &format!("`all` at line 2: the promise made at line 1 {UNCALLED}"),
            "fn main after `await` at line 2: the promise of the `all` at line 2 never settled",
            "the `.then` block at line 4: the promise of the call at line 3 never settled",
        ],
    );
}

#[test]
fn a_promise_that_follows_another_is_not_blamed() {
    let text = "let gate = deferred()\nasync fn open() { return gate.promise }\nopen().then { }";
    check("a.el", text, &[&format!("the `.then` block at line 3: the promise made at line 1 {UNCALLED}")]);
}

#[test]
fn a_crash_leaves_ticks_and_jobs_in_their_queues() {
    check(
        "a.el",
        "then { }\ntick { throw 1 }\ntick { }",
        &[
            "the `tick` block at line 3: still in its queue when the process ended",
            "the `then` block at line 1: still in its queue when the process ended",
        ],
    );
}

#[cfg(feature = "javascript")]
mod javascript {
    use super::{UNCALLED, check};

    #[test]
    fn a_wait_for_a_promise_names_where_that_was_made() {
        let text = "const gate = new Promise(() => {});
            const follower = new Promise((resolve) => resolve(gate));
            async function main() { await gate }
            follower.then(() => {});
            main();
            Promise.race([1, new Promise(() => {})]);";
        check(
            "a.js",
            text,
            &[
                &format!("the `then` callback at line 4: the promise made at line 1 {UNCALLED}"),
                &format!("`main` after `await gate` at line 3: the promise made at line 1 {UNCALLED}"),
            ],
        );
    }

    #[test]
    fn a_crash_or_an_exit_leaves_jobs_in_their_queue() {
        for end in ["process.nextTick(() => { throw new Error() })", "process.exit()"] {
            let text = format!("Promise.resolve().then(() => {{}});\nqueueMicrotask(() => {{}});\n{end}");
            check(
                "a.js",
                &text,
                &[
                    "the `then` callback at line 1: still in its queue when the process ended",
                    "the `queueMicrotask` callback at line 2: still in its queue when the process ended",
                ],
            );
        }
    }

    #[test]
    fn a_stream_says_what_keeps_it_from_its_end() {
        let start =
            "const { Readable, Writable, Transform, PassThrough, pipeline, finished } = require('stream');";
        for (stream, wait, line) in [
            (
                "new Writable({ write() {} })",
                "Readable.from(['a', 'b']).pipe(s).on('finish', () => {})",
                "the `finish` listener at line 3: the stream's `write` at line 2 never called back",
            ),
            (
                "new Writable({ final() {} })",
                "s.end()",
                "a stream's `finish` event: the stream's `final` at line 2 never called back",
            ),
            (
                "new Transform({ transform() {} })",
                "pipeline(Readable.from(['a']), s, new PassThrough().resume(), () => {})",
                "the end of `pipeline` at line 3: the stream's `transform` at line 2 never called back",
            ),
            (
                "new Readable({ read() {} })",
                "finished(s.resume(), () => {})",
                "the `finished` callback at line 3: the stream's `read` at line 2 never pushed more data, or `null` for the end",
            ),
            (
                "new PassThrough()",
                "s.end('a').on('end', console.log)",
                "the `end` listener `console.log` at line 3: the stream made at line 2 was never read to its end",
            ),
            (
                "new PassThrough({ highWaterMark: 1 })",
                "s.write('aa'); s.end().on('finish', () => {})",
                "the `finish` listener at line 3: the stream made at line 2 is full, since nothing reads its output",
            ),
            (
                "new PassThrough()",
                "s.on('finish', () => {}).write('a')",
                "the `finish` listener at line 3: the stream made at line 2 was never ended, since nothing called its `end`",
            ),
        ] {
            check("a.js", &format!("{start}\nconst s = {stream};\n{wait};"), &[line]);
        }
        check(
            "a.js",
            &format!("{start}\npipeline(Readable.from(['a']), new PassThrough().resume(), () => {{}})"),
            &[],
        );
    }

    #[test]
    fn a_once_says_which_event_never_came() {
        let text = "const { once, EventEmitter } = require('events'), emitter = new EventEmitter();
            emitter.once('ready', () => {}).once('error', () => {}).once('soon', () => {});
            once(emitter, 'late');
            once(emitter, 'soon');
            emitter.emit('soon');";
        check(
            "a.js",
            text,
            &[
                "the `ready` listener at line 2: no `ready` event came after it began to wait",
                "the end of `once` at line 3: no `late` event came after it began to wait",
            ],
        );
    }
}
