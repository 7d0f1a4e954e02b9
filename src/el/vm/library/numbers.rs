//! Rounding numbers, and writing them with a fixed number of decimals.

use crate::el::vm::Vm;
use crate::el::vm::text::to_number;
use crate::el::vm::value::Value;
use crate::event_loop::process::Flow;

/// As for JavaScript's `toFixed`.
const MOST_DECIMALS: u64 = 100;

impl Vm {
    pub(super) fn round(&mut self, number: Value, decimals: Value) -> Flow<f64> {
        if decimals != Value::NIL {
            return self.with_decimals("round", number, decimals, |_, text| to_number(text));
        }
        // A half goes up. Adding 0.5 first would itself round.
        let number = self.number_for("round", number)?;
        let below = number.floor();
        Ok(if number - below >= 0.5 { below + 1.0 } else { below }.copysign(number))
    }

    pub(super) fn fixed(&mut self, number: Value, decimals: Value) -> Flow<Value> {
        self.with_decimals("fixed", number, decimals, |vm, text| vm.heap.text(text))
    }

    fn with_decimals<T>(
        &mut self,
        who: &str,
        number: Value,
        decimals: Value,
        finish: impl FnOnce(&mut Self, &str) -> T,
    ) -> Flow<T> {
        let (number, decimals) =
            (self.number_for(who, number)?, self.count_for(who, decimals, MOST_DECIMALS)?);
        Ok(finish(self, ryu_js::Buffer::new().format_to_fixed(number, decimals as u8)))
    }
}
