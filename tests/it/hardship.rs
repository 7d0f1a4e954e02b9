//! Files and streams that are not what a program hoped for, and more reads than anyone should queue.

use std::fs::File;
use std::process::Command;

use crate::support::{Outcome, Scratch, evloop, folder_of, outcome_of, run};

fn on_both_hosts(scratch: &Scratch) -> [Outcome; 2] {
    [&[][..], &["--virtual"]].map(|options| run(&scratch.program, options))
}

#[test]
fn a_million_reads_queued_at_once_all_complete() {
    let scratch = Scratch::new(
        "let done = 0
         for i in 0..1_000_000 { read 'example.txt' as text { if len(text) > 0 { done += 1 } } }
         on exit { log done }",
    );
    assert_eq!(run(&scratch.program, &[]).stdout, "1000000\n");
}

#[test]
fn a_file_that_cannot_be_read_gives_nodes_code() {
    let scratch = Scratch::new(
        "fn try_next(paths) {
           if len(paths) > 0 { read shift(paths) { log 'read' } catch as error { log error.code; try_next(paths) } }
         }
         try_next(['.', 'absent', 'example.txt/below', 'huge', '/proc/self/mem'])",
    );
    File::create(folder_of(&scratch.program).join("huge")).unwrap().set_len(3 << 30).unwrap();
    for outcome in on_both_hosts(&scratch) {
        assert_eq!(outcome.stdout, "EISDIR\nENOENT\nENOTDIR\nERR_FS_FILE_TOO_LARGE\nEIO\n", "{outcome:?}");
    }
}

#[test]
fn a_file_that_may_not_be_read_gives_eacces() {
    // Not even root may read this one.
    let scratch = Scratch::new("read '/proc/sys/vm/drop_caches' { } catch as error { log error.code }");
    for outcome in on_both_hosts(&scratch) {
        assert_eq!(outcome.stdout, "EACCES\n", "{outcome:?}");
    }
}

#[test]
fn a_fifo_that_nobody_writes_holds_up_nothing_else() {
    let scratch = Scratch::new(
        "read 'fifo' { log 'never' } catch as error { log error.code }
         read 'example.txt' { timeout 1 { log 'others go on'; exit(3) } }",
    );
    assert!(Command::new("mkfifo").arg(folder_of(&scratch.program).join("fifo")).status().unwrap().success());
    let [real, simulated] = on_both_hosts(&scratch);
    assert_eq!((&*real.stdout, real.exit), ("others go on\n", Some(3)));
    assert_eq!(simulated.stdout, "ENOTSUP\nothers go on\n");
}

#[test]
fn a_full_disk_is_an_error_of_the_write_or_of_the_run() {
    let scratch = Scratch::new("write '/dev/full', 'text' { } catch as error { log error.code }");
    assert_eq!(run(&scratch.program, &[]).stdout, "ENOSPC\n");

    let full = File::options().write(true).open("/dev/full").unwrap();
    let output = evloop().args(["-e", "log 1"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("cannot write to standard output: No space left")
    );
}

#[test]
fn with_standard_output_closed_a_program_runs_on_as_in_node() {
    let line = r#""$0" -e 'log 1; timeout 1 { log 2; exit(4) }' >&-"#;
    let outcome = outcome_of(Command::new("sh").args(["-c", line, env!("CARGO_BIN_EXE_evloop")]));
    assert_eq!((outcome.exit, &*outcome.stderr), (Some(4), ""));
}
