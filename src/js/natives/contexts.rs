//! Natives by which `lib/loop/context.js` follows the context of `AsyncLocalStorage` through promise jobs.

use std::rc::Rc;

use rquickjs::prelude::Func;
use rquickjs::{Ctx, Function, Object, Result};

use crate::event_loop::Operation;
use crate::js::Shared;
use crate::js::engine::jobs::Markers;

/// From now on, the hooks `beforeJob` and `leaveContext` are called.
pub(super) fn install<'js>(ctx: &Ctx<'js>, host: &Object<'js>, shared: &Rc<Shared>) -> Result<()> {
    shared.context_markers.replace(Some(Markers::new(ctx)?));
    let own = Rc::clone(shared);
    let queue = move |function: Function<'js>| {
        own.context_markers.borrow().as_ref().map_or(Ok(()), |markers| markers.queue(&function))
    };
    host.set("afterWaitingJobs", Func::from(queue))?;
    let own = Rc::clone(shared);
    let is_between = move || own.process.borrow_mut().scheduler.apply(Operation::IsBetweenCallbacks).flag();
    host.set("isBetweenCallbacks", Func::from(is_between))?;
    host.set("startedInJob", shared.is_in_job.get())
}
