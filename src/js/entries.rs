//! A program that grows one entry at a time, as at a prompt.

use rquickjs::qjs::JS_EVAL_FLAG_ASYNC;

use super::bundle::Code;
use super::{Js, call_hook, engine};
use crate::event_loop::process::Flow;
use crate::source::error::Error;

impl Js {
    /// Makes `text` the main script.
    pub fn add_entry(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let bundle = &self.shared.bundle;
        let plain = bundle.add_entry(name, text, 0);
        let awaits = bundle.checked(&plain).is_err() && text.contains("await");
        let file = if awaits { bundle.add_entry(name, text, JS_EVAL_FLAG_ASYNC) } else { plain };
        bundle.checked(&file)?;
        self.entry = Some((file, awaits));
        Ok(())
    }

    pub(super) fn run_entry(&mut self) -> Flow {
        let Some((file, awaits)) = self.entry.take() else { return Ok(()) };
        let Code::Global(compiled) = &file.code else { return Ok(()) };
        self.echo = self.enter(|ctx| call_hook(ctx, "echo", (engine::run(ctx, compiled)?, awaits)))?;
        Ok(())
    }

    /// The value of the latest entry, unless that is undefined.
    pub fn echo(&mut self) -> Option<String> {
        self.echo.take()
    }

    pub fn global_names(&mut self) -> Vec<String> {
        self.enter(|ctx| ctx.eval("Object.getOwnPropertyNames(globalThis)")).unwrap_or_default()
    }
}
