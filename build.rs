//! Generates the parser from `grammar/`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The files there are embedded, and cargo would not notice a new one.
    println!("cargo::rerun-if-changed=src/js/lib");
    lalrpop::Configuration::new().emit_rerun_directives(true).set_in_dir("grammar").process()
}
