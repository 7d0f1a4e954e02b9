//! Natives by which `lib/` tells where the program meets a difference from Node.

use std::rc::Rc;

use rquickjs::prelude::Func;
use rquickjs::{Object, Result};

use super::Text;
use crate::event_loop::process::Caveat;
use crate::js::Shared;
use crate::js::sites::Site;

pub(super) fn install(host: &Object<'_>, shared: &Rc<Shared>) -> Result<()> {
    let own = Rc::clone(shared);
    let note = move |Text(does): Text, Text(but): Text, site: Option<Site>, only_changes_text: bool| {
        let span = site.and_then(|site| own.bundle.span_of(&site));
        own.process.borrow_mut().note_caveat(Caveat { does, but, span, only_changes_text });
    };
    host.set("noteCaveat", Func::from(note))?;
    let bundle = shared.bundle.clone();
    host.set("calleesAt", Func::from(move |site: Site| bundle.callees_at(&site)))
}
