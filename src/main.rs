//! The `evloop` command.

#[global_allocator]
static ALLOCATOR: evloop::cli::Allocator = evloop::cli::Allocator;

fn main() {
    std::process::exit(evloop::cli::main());
}
