//! Natives for the clock that the program sees.

use std::rc::Rc;

use rquickjs::prelude::Func;
use rquickjs::{Ctx, Object, Result};

use crate::js::sites::Site;
use crate::js::{Shared, call_hook};

/// When every simulated run starts: the first moment of 2026, in UTC.
const SIMULATED_EPOCH_MS: f64 = 1_767_225_600_000.0;

pub(super) fn install<'js>(host: &Object<'js>, shared: &Rc<Shared>) -> Result<()> {
    let real_epoch =
        crate::system::since_epoch().as_millis() as f64 - shared.process.borrow_mut().elapsed_ms().floor();
    let is_simulated = shared.bundle.setting().simulated;
    host.set("isSimulated", is_simulated)?;
    host.set("epoch", if is_simulated { SIMULATED_EPOCH_MS } else { real_epoch })?;
    action!(host, shared, "busy", |process, ms: f64| process.busy(ms)?);
    let own = Rc::clone(shared);
    let now = move |ctx: Ctx<'js>| {
        let is_asked = own.process.borrow().clock_readers.is_some();
        let site: Option<Site> = if is_asked { call_hook(&ctx, "innermostSite", ())? } else { None };
        let span = site.and_then(|site| own.bundle.span_of(&site));
        own.act(&ctx, |process| Ok(process.read_wall_clock(span)))
    };
    host.set("now", Func::from(now))
}
