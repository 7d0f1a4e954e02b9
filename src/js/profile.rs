//! The profile as `lib/` reads it: a name for each way in which the versions of Node differ.

use std::collections::HashMap;

use rquickjs::{Ctx, Object, Result};

use crate::event_loop::Profile::{self, Node18, Node20, Node22, Node24, Node26};

/// Each change to Node's API, under its folder of `lib/`, with the first profile that has it.
const CHANGES: &[(&str, Profile)] = &[
    // assert
    ("assertionErrorHasDiff", Node22),
    ("customMessageShowsDiff", Node22),
    // bootstrap
    ("hasModelledApi", Node18),
    ("hasGlobalCrypto", Node20),
    ("hasNavigator", Node22),
    // buffer
    ("copyChecksSourceStart", Node20),
    ("badSizeIsOutOfRange", Node20),
    // console
    ("tableAlignsLeft", Node22),
    // engine
    ("hasTimSort", Node18),
    ("sortsShortArraysByInsertion", Node26),
    // events
    ("clearsCurrentTarget", Node22),
    ("onGivesDoneFirst", Node26),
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
    ("closesIteratorOnRejection", Node24),
    ("delegatesWithoutAwait", Node20),
    ("storageHasScopes", Node26),
    ("storageTakesOptions", Node24),
    ("hasAsyncContextFrames", Node24),
    ("checksPromisedTimerArguments", Node22),
    // modules
    ("exportsModuleExports", Node24),
    ("readsModulesAtOnce", Node22),
    ("namesImportAttributes", Node22),
    ("metaHasFilename", Node20),
    ("metaHasMain", Node22),
    ("requiresModules", Node20),
    // process
    ("checksExitCode", Node20),
    // stream
    ("finishedKeepsContext", Node22),
    ("finishedKeepsOnlyAFrame", Node26),
    ("fromCombinesErrors", Node26),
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
    ("escapesCaretInPath", Node24),
    ("searchParamsTakeNullAsText", Node26),
    ("searchParamsMatchValue", Node20),
    ("invalidUrlHasBase", Node22),
    ("fileUrlEscapesBrackets", Node22),
    // util
    ("hasStyleText", Node20),
    ("promisifyWarnsOfPromise", Node22),
];

/// What the engine or `lib/` has and some Node lacks, with the first profile that has it. Each line is an object
/// and its members. `#` stands for `.prototype`, and no name for the global object.
const NEWER_BUILT_INS: &[(Option<Profile>, &[&str])] = &[
    (
        None,
        &[
            "Iterator# chunks includes join windows",
            "Iterator zip zipKeyed",
            "ArrayBuffer# immutable sliceToImmutable transferToImmutable",
            "Math sumPrecise",
            " InternalError",
        ],
    ),
    (
        Some(Node26),
        &[
            "Iterator concat",
            "Map# getOrInsert getOrInsertComputed",
            "WeakMap# getOrInsert getOrInsertComputed",
            "Uint8Array fromBase64 fromHex",
            "Uint8Array# setFromBase64 setFromHex toBase64 toHex",
            " ErrorEvent QuotaExceededError Storage localStorage sessionStorage",
        ],
    ),
    (
        Some(Node24),
        &[
            "Atomics pause",
            "DataView# getFloat16 setFloat16",
            "Error isError",
            "Math f16round",
            "Promise try",
            "RegExp escape",
            " AsyncDisposableStack CloseEvent DisposableStack Float16Array SuppressedError URLPattern",
        ],
    ),
    (
        Some(Node22),
        &[
            "Array fromAsync",
            "ArrayBuffer# detached transfer transferToFixedLength",
            "Iterator# drop every filter find flatMap forEach map reduce some take toArray",
            "JSON isRawJSON rawJSON",
            "Map groupBy",
            "Object groupBy",
            "Promise withResolvers",
            "Set# difference intersection isDisjointFrom isSubsetOf isSupersetOf symmetricDifference union",
            " Iterator Navigator WebSocket",
        ],
    ),
    (
        Some(Node20),
        &[
            "Array# toReversed toSorted toSpliced with",
            "ArrayBuffer# maxByteLength resizable resize",
            "RegExp# unicodeSets",
            "SharedArrayBuffer# grow growable maxByteLength",
            "String# isWellFormed toWellFormed",
            "TypedArray# toReversed toSorted with",
            " Crypto CryptoKey CustomEvent File SubtleCrypto",
            " PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver",
            " PerformanceObserverEntryList PerformanceResourceTiming",
        ],
    ),
    (
        Some(Node18),
        &[
            "Array# at findLast findLastIndex flat flatMap",
            "Atomics waitAsync",
            "Object fromEntries hasOwn",
            "Promise allSettled any",
            "RegExp# hasIndices",
            "String# at matchAll replaceAll",
            "Symbol# description",
            "TypedArray# at findLast findLastIndex",
            " AbortController AbortSignal AggregateError Blob BroadcastChannel DOMException Event EventTarget",
            " FinalizationRegistry FormData Headers MessageChannel MessageEvent MessagePort Performance Request",
            " Response TextDecoder TextEncoder WeakRef atob btoa fetch globalThis performance queueMicrotask",
            " structuredClone ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy DecompressionStream",
            " ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest",
            " ReadableStreamDefaultController ReadableStreamDefaultReader TextDecoderStream TextEncoderStream",
            " TransformStream TransformStreamDefaultController WritableStream WritableStreamDefaultController",
            " WritableStreamDefaultWriter",
        ],
    ),
];

/// The promise jobs of `import()`: before the body of a module that is known already, of one that imports nothing,
/// and of one that does, with more for each level of its imports; after the body; and until it fails to find one.
fn jobs_of_import(profile: Profile) -> HashMap<&'static str, u32> {
    let counts = match profile {
        Node22 => [3, 8, 12, 4, 5, 4],
        _ if profile > Node22 => [2, 5, 5, 2, 5, 4],
        _ => [7, 19, 19, 0, 5, 9],
    };
    ["known", "alone", "withImports", "perLevel", "afterBody", "notFound"].into_iter().zip(counts).collect()
}

pub(super) fn describe<'js>(ctx: &Ctx<'js>, profile: Profile) -> Result<Object<'js>> {
    let described = Object::new(ctx.clone())?;
    CHANGES.iter().try_for_each(|&(name, since)| described.set(name, profile >= since))?;
    let missing = NEWER_BUILT_INS.iter().filter(|(since, _)| since.is_none_or(|since| profile < since));
    described.set("missingBuiltIns", missing.flat_map(|(_, lines)| *lines).copied().collect::<Vec<_>>())?;
    described.set("jobsOfImport", jobs_of_import(profile))?;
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
