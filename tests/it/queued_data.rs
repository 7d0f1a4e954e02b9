//! The memory limit counts the data of requests for as long as they are unfinished.

use std::fs;

use crate::limits::assert_refused;
use crate::support::{Outcome, Scratch, folder_of, run};

const REAL: &[&str] = &[];
const SIMULATED: &[&str] = &["--virtual"];
const REPLAYED: &[&str] = &["--schedule", "v1-n26-p4"];

/// The program has a MiB in `text`, and another in the file `large`. It may use twenty.
fn run_limited(language: &str, program: &str, clock: &[&str]) -> Outcome {
    let opening = match language {
        "el" => "fn mebibyte() { let s = 'x'; for i in 0..20 { s += s }; return s }; let text = mebibyte()",
        _ => "const fs = require('fs'), crypto = require('crypto'), text = 'x'.repeat(1 << 20);",
    };
    let scratch = Scratch::named(&format!("program.{language}"), &format!("{opening}\n{program}"));
    fs::write(folder_of(&scratch.program).join("large"), vec![b'x'; 1 << 20]).unwrap();
    run(&scratch.program, &[&["--max-memory", "20M"], clock].concat())
}

#[track_caller]
fn assert_stops(language: &str, program: &str, clocks: &[&[&str]], words: &str) {
    for clock in clocks {
        println!("{clock:?} {program}");
        assert_refused(&run_limited(language, program, clock), 1, words);
    }
}

#[test]
fn what_is_handed_to_the_pool_counts() {
    for request in [
        "write '/dev/null', text + i { }",
        "append '/dev/null', text { }",
        "work size(text + i) { }",
        "stat text { } catch { }",
        "readFile(text).catch { }",
    ] {
        let program = format!("fn size(s) {{ return len(s) }}\nfor i in 0..300 {{ {request} }}");
        assert_stops("el", &program, &[REAL, SIMULATED, REPLAYED], "too much data is queued for");
    }
}

#[test]
#[cfg(feature = "javascript")]
fn what_javascript_hands_to_the_pool_counts() {
    for request in [
        "fs.writeFile('/dev/null', text + i, () => {})",
        "fs.promises.appendFile('/dev/null', text)",
        "crypto.pbkdf2(text, 'salt', 1, 8, 'sha1', () => {})",
        "crypto.randomBytes(1 << 20, () => {})",
    ] {
        let program = format!("for (let i = 0; i < 300; i++) try {{ {request} }} catch {{}}");
        assert_stops("js", &program, &[REAL, SIMULATED, REPLAYED], "too much data is queued for");
    }
}

#[test]
fn results_that_wait_for_their_callbacks_count() {
    // On Node 18 every read has opened its file before the first has closed it.
    let clocks: [&[&str]; 2] = [&["--node", "18"], &["--node", "18", "--virtual"]];
    assert_stops("el", "for i in 0..300 { read 'large' { } catch { } }", &clocks, "out of memory");
    assert_stops("el", "for i in 0..300 { work mebibyte() { } }", &[SIMULATED], "out of memory");
    if cfg!(feature = "javascript") {
        assert_stops(
            "js",
            "for (let i = 0; i < 300; i++) fs.readFile('large', () => {})",
            &clocks,
            "out of memory",
        );
    }
}

#[test]
fn the_files_and_sockets_of_a_simulated_run_count() {
    for program in [
        "fn next(i) { if i < 300 { write 'file' + i, text { next(i + 1) } } }; next(0)",
        "let server = listen 0 as peer { pause(peer) }
         fn next(i) { if i < 300 { connect server.port as socket { write socket, text { next(i + 1) } } } }
         on server.listening { next(0) }",
    ] {
        assert_stops("el", program, &[SIMULATED], "keeps its files and its sockets' data in memory");
    }
}

#[test]
fn finished_requests_do_not_count() {
    let el = "fn same(s) { return s }
              fn next(i) {
                if i == 40 { log 'done' } else { write 'copy', text { read 'copy' { work same(text) { next(i + 1) } } } }
              }
              next(0)";
    let js = "(async () => {
                for (let i = 0; i < 40; i++) {
                  await fs.promises.writeFile('copy', await fs.promises.readFile('large'));
                }
                await Promise.all(Array.from({ length: 12 }, () => fs.promises.writeFile('/dev/null', text)));
                new Uint8Array(12 << 20);
                console.log('done');
              })()";
    for (language, program) in [("el", el), ("js", js)] {
        for clock in
            [REAL, SIMULATED].into_iter().filter(|_| language == "el" || cfg!(feature = "javascript"))
        {
            let outcome = run_limited(language, program, clock);
            assert_eq!((&*outcome.stdout, outcome.exit), ("done\n", Some(0)), "{clock:?} {outcome:?}");
        }
    }
}
