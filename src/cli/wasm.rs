//! The command as a WebAssembly module, which has neither signals nor a terminal of its own.

#![allow(unsafe_code)]

/// The module's one export. An instance can perform any number of commands, unless one of them traps.
// SAFETY: nothing else in the module has this name.
#[unsafe(no_mangle)]
extern "C" fn evloop_main() -> i32 {
    std::panic::set_hook(Box::new(|panic| super::streams::remark("error", &panic.to_string())));
    super::main()
}

pub(super) mod repl {
    use crate::runtime::Runtime;
    use crate::source::error::Error;
    use crate::source::script::Language;

    pub(in crate::cli) fn repl(_: Runtime, _: Language) -> Result<i32, Error> {
        Err(crate::cli::absent::needs_linux("the prompt"))
    }
}

pub(super) mod fmt {
    pub(in crate::cli) use crate::cli::absent::Options;

    pub(in crate::cli) fn run(_: &Options) -> Result<i32, crate::source::error::Error> {
        Err(crate::cli::absent::needs_linux("`fmt`"))
    }
}

pub(super) mod lsp {
    pub(in crate::cli) use crate::cli::absent::Options;

    pub(in crate::cli) fn run(_: &Options) -> Result<i32, crate::source::error::Error> {
        Err(crate::cli::absent::needs_linux("`lsp`"))
    }
}

/// A signal goes to the embedder.
pub(super) mod signals {
    use crate::limits::Interrupt;
    use crate::source::error::Error;

    pub(in crate::cli) struct Watch;

    impl Watch {
        pub fn start(_: Interrupt) -> Result<Self, Error> {
            Ok(Self)
        }

        pub fn pass_on(&self) {}
    }

    pub(in crate::cli) fn interrupt_on_ctrl_c(_: Interrupt) -> Result<(), Error> {
        Ok(())
    }

    pub(in crate::cli) fn survive_file_size_limit() {}
}
