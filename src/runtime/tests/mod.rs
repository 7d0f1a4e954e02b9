//! Optimised bytecode means what plain bytecode means.

mod generator;

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Runtime;
use crate::el::bytecode::Op;
use crate::event_loop::Profile;
use crate::limits::Limits;

/// `EVLOOP_PROGRAMS` seeds, from `EVLOOP_FIRST_SEED` on.
fn seeds() -> Range<u64> {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = setting("EVLOOP_FIRST_SEED", 0);
    first..first + setting("EVLOOP_PROGRAMS", 1000)
}

#[test]
fn plain_and_fused_bytecode_agree() {
    let (mut lines, mut crashes, mut stopped) = (0, 0, 0);
    for seed in seeds() {
        let text = generator::program(seed);
        let profile = Profile::ALL[seed as usize % Profile::ALL.len()];
        let limits = Limits { memory: 1 << 20, call_depth: 500, steps: 50_000, ..Limits::default() };
        let runtime = Runtime::new().seed(seed).profile(profile).limits(limits);
        let [plain, fused] = [true, false].map(|plain| {
            let runtime = Runtime { plain, stress: !plain && seed % 17 == 0, ..runtime.clone() };
            runtime.run("generated.el", &text).unwrap_or_else(|error| panic!("{text}\nseed {seed}: {error}"))
        });
        // The two kinds take different amounts of memory and different numbers of steps.
        if [&plain, &fused].iter().all(|outcome| outcome.stderr.contains("`--max-")) {
            stopped += 1;
            continue;
        }
        let [wanted, got] =
            [&plain, &fused].map(|run| format!("{}{}exit {}", run.stdout, run.stderr, run.exit_code));
        assert!(wanted == got, "{text}\nseed {seed}, Node {profile}\n--- plain\n{wanted}\n--- fused\n{got}");
        lines += plain.stdout.lines().count();
        crashes += usize::from(plain.stderr.contains("error:"));
    }
    let count = seeds().count();
    println!("{count} programs: {lines} lines, {crashes} ended in an error, {stopped} stopped at a limit");
    assert!(count < 100 || (lines > 5 * count && stopped < count / 20), "the programs prove too little");
}

#[test]
fn generated_programs_take_every_shortcut_and_plain_bytecode_takes_none() {
    const SHORTCUTS: &str = "AddToGlobal AddIntToGlobal AddToCapturedCell AddIntToCapturedCell AddInt \
        SubtractInt MultiplyInt DivideInt RemainderInt JumpEqual JumpLess JumpLessEqual JumpGreater \
        JumpGreaterEqual JumpInlinable JumpEqualInt JumpLessInt JumpLessEqualInt JumpGreaterInt JumpGreaterEqualInt \
        CallDirect Len";
    let [plain, fused] = [true, false].map(|plain| {
        let runtime = Runtime { plain, ..Runtime::new() };
        let programs = (0..200).map(|seed| {
            runtime.compile(&crate::source::script::Script::new("generated.el", &generator::program(seed)))
        });
        let name = |op: Op| format!("{op:?}").split(' ').next().map(str::to_owned);
        programs.flat_map(|program| program.unwrap().code).filter_map(name).collect::<FxHashSet<_>>()
    });
    for shortcut in SHORTCUTS.split(' ') {
        assert!(fused.contains(shortcut) && !plain.contains(shortcut), "{shortcut}");
    }
    assert!(plain.contains("Nop") && !fused.contains("Nop"));
}
