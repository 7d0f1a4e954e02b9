//! Knows for each promise which call in the program has made it, in any run.
//!
//! A stack trace is taken only for the first promise of each call, by `lib/trace/makers.js`, which numbers the calls.

use std::cell::RefCell;
use std::rc::Rc;

use rquickjs::prelude::Func;
use rquickjs::{Ctx, Object, Result, Value};
use rustc_hash::FxHashMap;

use super::call_hook;
use super::engine::frames::{Frames, Position, PromiseWatcher, Watch};

/// No part of `lib/` nests its calls deeper.
const MOST_FRAMES: usize = 24;

#[derive(Default)]
pub(super) struct Makers {
    /// `None` for a position in `lib/`.
    calls: RefCell<FxHashMap<Position, Option<u32>>>,
}

impl Makers {
    /// Gives `host` the function `makerOf`, unless the engine cannot be watched.
    pub fn install<'js>(ctx: &Ctx<'js>, host: &Object<'js>) -> Result<Option<Rc<Watch<Self>>>> {
        let Some(watch) = Watch::install(ctx, Self::default()) else { return Ok(None) };
        let own = Rc::clone(&watch);
        let maker_of = move |value: Value<'js>| own.tag_of(value.as_promise()?);
        host.set("makerOf", Func::from(maker_of)).map(|()| Some(watch))
    }

    #[cold]
    fn learn(&self, position: Position, frames: &Frames) -> Option<u32> {
        let call = match frames.file_of(position)?.starts_with("evloop:") {
            true => None,
            // It fails only at a limit, and is tried again with the next promise.
            false => Some(
                frames
                    .with_context(|ctx| call_hook(ctx, "noteMaker", ()).map_err(|_| drop(ctx.catch())))
                    .ok()?,
            ),
        };
        self.calls.borrow_mut().insert(position, call);
        call
    }
}

impl PromiseWatcher for Makers {
    #[inline]
    fn tag(&self, frames: &mut Frames) -> Option<u32> {
        for _ in 0..MOST_FRAMES {
            let Some(position) = frames.next()? else { continue };
            let known = self.calls.borrow().get(&position).copied();
            if let Some(call) = known.unwrap_or_else(|| self.learn(position, frames)) {
                return Some(call);
            }
        }
        None
    }
}
