//! The profile as `lib/` reads it: a name for each way in which the versions of Node differ.

use rquickjs::{Ctx, Object, Result};

use crate::event_loop::Profile::{self, Node20, Node22, Node24, Node26};

/// Each change to Node's API, under its folder of `lib/`, with the first profile that has it.
const CHANGES: &[(&str, Profile)] = &[
    // assert
    ("assertionErrorHasDiff", Node22),
    ("customMessageShowsDiff", Node22),
    // bootstrap
    ("hasGlobalCrypto", Node20),
    ("hasNavigator", Node22),
    // buffer
    ("copyChecksSourceStart", Node20),
    ("badSizeIsOutOfRange", Node20),
    // console
    ("tableAlignsLeft", Node22),
    // events
    ("emitterHasShapeMode", Node22),
    ("checksTypeOfMaxListeners", Node20),
    // fs
    ("rmdirRefusesRecursive", Node26),
    ("accessTruncatesMode", Node22),
    ("destroyFailsFileWrite", Node20),
    // inspect
    ("showsProxies", Node26),
    ("showsSymbolKeysBare", Node24),
    ("bracketsInternalKeys", Node22),
    ("hidesTagWithinName", Node24),
    // loop
    ("storageTakesOptions", Node24),
    ("hasAsyncContextFrames", Node24),
    ("checksPromisedTimerArguments", Node22),
    // modules
    ("metaHasFilename", Node20),
    ("metaHasMain", Node22),
    ("requiresModules", Node20),
    // process
    ("checksExitCode", Node20),
    // stream
    ("streamsTakeAnyView", Node22),
    ("duplexDestroysAsWritable", Node22),
    ("endedTransformCallsBackInTick", Node22),
    ("finishedWaitsForWrites", Node22),
    ("finishedDecidesAtOnce", Node26),
    ("fromSkipsAwaitOfAsyncItems", Node22),
    ("iteratesWithoutGenerator", Node26),
    ("startsAsSoonAsConstructed", Node22),
    ("mapBuffersResults", Node20),
    ("takeStopsAtLastItem", Node20),
    ("pipeCatchesThrowOfWrite", Node22),
    ("unpipeAlwaysReleases", Node26),
    ("pipePausesForFullTarget", Node20),
    ("pipelineAbortHasCause", Node22),
    ("pipelineRefusesClosedTarget", Node24),
    ("pipelinePrefersErrorToAbort", Node24),
    ("pipelineWaitsAfterError", Node22),
    ("destroyedStreamIgnoresFlow", Node24),
    ("keepsNeedReadable", Node22),
    ("skipsReadMoreWhileReading", Node22),
    ("readTakesOneChunk", Node26),
    ("writeCallsBackWithNull", Node20),
    ("finishesInTickAfterWrite", Node22),
    ("skipsTickOfSilentWrite", Node22),
    ("objectModeIgnoresEncoding", Node22),
    ("endCallsBackWithError", Node22),
    // url
    ("searchParamsTakeNullAsText", Node26),
    ("searchParamsMatchValue", Node20),
    ("invalidUrlHasBase", Node22),
    ("fileUrlEscapesBrackets", Node22),
    // util
    ("promisifyWarnsOfPromise", Node22),
];

pub(super) fn describe<'js>(ctx: &Ctx<'js>, profile: Profile) -> Result<Object<'js>> {
    let described = Object::new(ctx.clone())?;
    CHANGES.iter().try_for_each(|&(name, since)| described.set(name, profile >= since))?;
    // The loop applies these too.
    described.set("awaitsPromisesDirectly", profile.awaits_promises_directly())?;
    described.set("judgesWritesBeforeTrying", profile.judges_writes_before_trying())?;
    described.set("highWaterMark", profile.high_water_mark())?;
    // Only to be shown.
    described.set("major", profile as u8)?;
    Ok(described)
}

/// A misspelt name would read as `undefined`, and so as an old version.
#[test]
fn the_library_reads_exactly_these_names() {
    use std::collections::BTreeSet;
    let pattern = regex_lite::Regex::new(r"\bprofile\.(\w+)").unwrap();
    let read: BTreeSet<String> = super::library::texts()
        .flat_map(|text| pattern.captures_iter(text).map(|found| found[1].to_owned()))
        .collect();
    let context = rquickjs::Context::base(&rquickjs::Runtime::new().unwrap()).unwrap();
    let given = context.with(|ctx| describe(&ctx, Node26).unwrap().keys().collect::<Result<_>>().unwrap());
    assert_eq!(read, given);
}
