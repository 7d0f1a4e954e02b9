//! A real editor drives the server, set up by the lines in the manual.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::against_node::peer;
use crate::support::{folder_with, outcome_of, project_path, text_of};

#[test]
#[ignore = "needs Neovim: see scripts/install-peers"]
fn against_node_peers_neovim_edits_a_project_through_the_server() {
    let manual = text_of(&project_path("docs/editors.md"));
    let (set_up, _) = manual.split_once("```lua\n").unwrap().1.split_once("```").unwrap();
    let home = folder_with(&[
        ("config/nvim/init.lua", set_up),
        ("día 1/lib/math.el", "export fn doblé(n) { return 2 * n }\n"),
        ("día 1/main.el", "import { doblé } from './lib/math.el'\nlog '🎉🎉', doblé(1); timeout 1 { }\n"),
        ("día 1/closed.el", "import { doblé as d } from './lib/math.el'\r\nlog  '𝒳',d( 2 )\r\n"),
        ("día 1/broken.el", "let 合計 = 1\ntick { log '🎉', (\n"),
    ]);
    let project = home.path().join("día 1");
    fs::create_dir(project.join(".git")).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_evloop")).parent().unwrap();

    let mut neovim = Command::new(peer("nvim"));
    neovim.env("PATH", format!("{}:{}", binaries.display(), env::var("PATH").unwrap()));
    for kind in ["config", "data", "state", "cache"] {
        neovim.env(format!("XDG_{}_HOME", kind.to_uppercase()), home.path().join(kind));
    }
    neovim.arg("-u").arg(home.path().join("config/nvim/init.lua"));
    neovim.args(["--headless", "-n", "-l"]).arg(project_path("tests/it/lsp/neovim.lua"));
    let outcome = outcome_of(neovim.current_dir(&project));
    assert_eq!((outcome.exit, &*outcome.stdout), (Some(0), "the server ended with 0\n"), "{outcome:?}");

    let text = |name| text_of(&project.join(name));
    assert_eq!(text("lib/math.el"), "export fn 二倍(n) { return 2 * n }\n");
    assert_eq!(text("main.el"), "import { 二倍 } from './lib/math.el'\nlog '🎉🎉', 二倍(1); timeout 1 { }\n");
    assert_eq!(text("closed.el"), "import { 二倍 as d } from './lib/math.el'\r\nlog '𝒳', d(2)\r\n");
    assert_eq!(text("broken.el"), "let 合計 = 1\ntick { log '🎉', (合計) }\n");
}
