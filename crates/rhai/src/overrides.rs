//! Replacements for the Rhai functions that could panic, hang or exhaust memory before any limit
//! applies.

use rhai::{Array, Dynamic, Engine, FnPtr, ImmutableString, NativeCallContext};

use crate::mistake::mistake;
use crate::sandbox::MAX_TEXT_BYTES;
use crate::{RhaiResult, SharedPass};

pub fn register(engine: &mut Engine, shared: &SharedPass) {
    for name in ["sort", "sort_by"] {
        engine.register_fn(name, sort);
    }
    for name in ["order", "order_by"] {
        engine.register_fn(name, |context: NativeCallContext, mut items: Array, compare: FnPtr| {
            sort(context, &mut items, compare).map(|()| items)
        });
    }
    let pass = shared.clone();
    engine.register_fn("map", move |context: NativeCallContext, items: Array, callback: FnPtr| {
        let result = |(mut item, index): (Dynamic, i64)| {
            let result = callback.call_raw_with_extra_args(
                "map",
                &context,
                Some(&mut item),
                [],
                [index.into()],
                Some(0),
            )?;
            pass.borrow_mut().meter.charge(&result).map(|()| result)
        };
        items.into_iter().zip(0..).map(result).collect::<RhaiResult<Array>>()
    });
    engine
        .register_fn("zip", |_: Array, _: Array, _: FnPtr| -> RhaiResult<()> {
            Err(mistake("there is no `zip` here: use `map` or a loop"))
        })
        .register_fn("pad", pad)
        .register_fn("replace", replace)
        .register_fn("replace", |text: &mut ImmutableString, old: char, new: &str| {
            replace(text, &old.to_string(), new)
        });
}

fn replace(text: &mut ImmutableString, old: &str, new: &str) -> RhaiResult<()> {
    if text.matches(old).count().saturating_mul(new.len()) > MAX_TEXT_BYTES {
        return Err(mistake("a string would be too long"));
    }
    *text = text.replace(old, new).into();
    Ok(())
}

fn pad(text: &mut ImmutableString, length: i64, padding: &str) -> RhaiResult<()> {
    if length > MAX_TEXT_BYTES as i64 {
        return Err(mistake("a string would be too long"));
    }
    let missing = usize::try_from(length).unwrap_or(0).saturating_sub(text.chars().count());
    text.make_mut().extend(padding.chars().cycle().take(missing));
    Ok(())
}

/// A binary insertion sort. Rhai's own sort panics if the comparison is inconsistent, which would
/// abort the page.
fn sort(context: NativeCallContext, items: &mut Array, compare: FnPtr) -> RhaiResult<()> {
    for next in 1..items.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = low.midpoint(high);
            let pair = (items[middle].clone(), items[next].clone());
            let ordering: Dynamic = compare.call_within_context(&context, pair)?;
            let is_in_order =
                ordering.as_int().map(|sign| sign <= 0).or_else(|_| ordering.as_bool());
            if is_in_order.map_err(|_| mistake("an order must give a number or a boolean"))? {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        items[low..=next].rotate_right(1);
    }
    Ok(())
}
