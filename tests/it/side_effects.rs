//! What a run does to the world around it: nothing, if it is simulated.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;

use crate::support::{Scratch, folder_of, run, text_of};

#[test]
fn only_a_real_run_changes_files() {
    let scratch = Scratch::new(
        "write 'new.txt', 'new' { append 'example.txt', '!' { remove 'program.el' {
           read 'new.txt' as text { stat 'program.el' { } catch as error { log text, error.code } }
         } } }",
    );
    let folder = folder_of(&scratch.program);
    let contents = || {
        let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let mut contents: Vec<_> = files.map(|file| text_of(&file)).collect();
        contents.sort();
        contents
    };
    let (before, example) = (contents(), text_of(&folder.join("example.txt")));

    assert_eq!(run(&scratch.program, &["--virtual"]).stdout, "new ENOENT\n");
    assert_eq!(contents(), before);

    assert_eq!(run(&scratch.program, &[]).stdout, "new ENOENT\n");
    assert_eq!(text_of(&folder.join("example.txt")), example + "!");
    assert!(folder.join("new.txt").exists() && !scratch.program.exists());
}

#[test]
fn a_simulated_run_sees_no_real_server() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let scratch = Scratch::new(&format!(
        "connect {port} {{ log 'connected' }} catch as error {{
           log error.code
           let own = listen {port} {{ }}
           on own.listening {{ log 'listening'; close(own) }}
         }}"
    ));
    assert_eq!(run(&scratch.program, &["--virtual"]).stdout, "ECONNREFUSED\nlistening\n");
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
