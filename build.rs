//! Generates the parser from `grammar/`, prepares the JavaScript that is embedded, and compiles the library that `evloop steer` preloads.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/js/lib");
    let library = Path::new(&env::var("OUT_DIR")?).join("lib");
    _ = fs::remove_dir_all(&library);
    copy_without_comments(Path::new("src/js/lib"), &library)?;
    allow_tail_calls()?;
    lalrpop::Configuration::new().emit_rerun_directives(true).set_in_dir("grammar").process()?;
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" { compile_preload() } else { Ok(()) }
}

/// Comments are a fifth of what the playground downloads of these files, and each run would parse them.
fn copy_without_comments(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        fs::create_dir(to)?;
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy_without_comments(&from.join(&name), &to.join(&name))
        });
    }
    let text = fs::read_to_string(from)?;
    let mut parts = text.split("/**");
    let start = parts.next().unwrap_or_default().to_owned();
    let code = parts.fold(start, |code, part| code + part.split_once("*/").expect("a comment ends").1);
    let lines = code.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("//"));
    fs::write(to, lines.collect::<Vec<_>>().join("\n"))
}

/// Rust cannot yet demand a tail call. LLVM makes one of each of the VM's where it optimises for these processors.
fn allow_tail_calls() -> Result<(), env::VarError> {
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    let is_optimised =
        matches!(&*env::var("OPT_LEVEL")?, "2" | "3") && env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    if is_optimised && matches!(&*env::var("CARGO_CFG_TARGET_ARCH")?, "x86_64" | "aarch64") {
        println!("cargo::rustc-cfg=tail_calls");
    }
    Ok(())
}

/// Cargo cannot yet build a library for a binary to embed, and leaves a nested package out of a published one.
fn compile_preload() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/steer/preload");
    println!("cargo::rerun-if-changed=src/steer/protocol");
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["src/steer/preload/lib.rs", "--edition=2024", "--crate-type=cdylib", "--crate-name=preload"]);
    rustc.args(["-Copt-level=2", "-Cpanic=abort", "-Clto", "-Ccodegen-units=1", "-Cstrip=symbols"]);
    // It must load into any program, so it names no C library. A cancelled thread unwinds through it.
    rustc.args(["--cfg=preloaded", "-Clink-arg=-nostdlib", "-Cforce-unwind-tables"]);
    rustc.arg("--target").arg(env::var("TARGET")?);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg("-o").arg(Path::new(&env::var("OUT_DIR")?).join("libevloop_preload.so"));
    if rustc.status()?.success() { Ok(()) } else { Err("the preloaded library does not compile".into()) }
}
