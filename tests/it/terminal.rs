//! Runs `evloop` on a pseudo-terminal, and keeps the screen that a user would see.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use nix::pty::{Winsize, openpty};

use crate::support::evloop;

const ROWS: u16 = 200;
const COLUMNS: u16 = 120;
/// Only there to turn a hang into a failure.
const DEADLINE: Duration = Duration::from_secs(30);

pub struct Terminal {
    child: Child,
    keyboard: File,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

impl Terminal {
    /// `home` is the working directory too.
    pub fn open(home: &Path, arguments: &[&str]) -> Self {
        let size = Winsize { ws_row: ROWS, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = openpty(&size, None).unwrap();
        let mut command = evloop();
        command.args(arguments).current_dir(home).env("HOME", home).env("TERM", "xterm");
        command.env_remove("XDG_STATE_HOME").env_remove("NO_COLOR");
        let end = || pty.slave.try_clone().unwrap();
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let (keyboard, (sender, output)) = (File::from(pty.master), channel());
        let mut display = keyboard.try_clone().unwrap();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = display.read(&mut buffer) {
                _ = sender.send(buffer[..count].to_vec());
            }
        });
        let mut terminal = Self {
            child,
            keyboard,
            output,
            parser: vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0),
        };
        terminal.wait_for_prompt();
        terminal
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn lines(&self) -> Vec<String> {
        self.screen().contents().trim_end().lines().map(|line| line.trim_end().to_owned()).collect()
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// What Ctrl-C does while no line is being edited.
    pub fn interrupt(&self) {
        let id = self.child.id().to_string();
        assert!(std::process::Command::new("kill").args(["-INT", &id]).status().unwrap().success());
    }

    #[track_caller]
    pub fn wait_until(&mut self, holds: impl Fn(&[String]) -> bool) {
        while !holds(&self.lines()) {
            let Ok(bytes) = self.output.recv_timeout(DEADLINE) else {
                panic!("the screen stays at:\n{}", self.screen().contents());
            };
            self.parser.process(&bytes);
        }
    }

    #[track_caller]
    pub fn wait_for(&mut self, wanted: &str) {
        self.wait_until(|lines| lines.iter().any(|line| line == wanted));
    }

    #[track_caller]
    pub fn wait_for_prompt(&mut self) {
        self.wait_until(|lines| lines.last().is_some_and(|line| is_prompt(line)));
    }

    /// Types an entry, and gives what appears between it and the next prompt.
    #[track_caller]
    pub fn enter(&mut self, keys: &str) -> String {
        let end = self.lines().len() + keys.matches('\r').count();
        self.press(&format!("{keys}\r"));
        self.wait_until(|lines| lines.len() > end && is_prompt(&lines[lines.len() - 1]));
        let lines = self.lines();
        lines[end..lines.len() - 1].join("\n")
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

fn is_prompt(line: &str) -> bool {
    line == ">" || line == "paused>"
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
