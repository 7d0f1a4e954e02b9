//! Generates the parser from `grammar/`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    lalrpop::Configuration::new().emit_rerun_directives(true).set_in_dir("grammar").process()
}
