//! In place of Rhai's functions that could panic, hang or fill the memory before any bound applies.

use rhai::{Array, Dynamic, Engine, FnPtr, ImmutableString, NativeCallContext};

use crate::failure::mistake;
use crate::sandbox::MOST_TEXT_BYTES;
use crate::{Fallible, SharedPass};

pub fn register(engine: &mut Engine, shared: &SharedPass) {
    for name in ["sort", "sort_by"] {
        engine.register_fn(name, sort);
    }
    for name in ["order", "order_by"] {
        engine.register_fn(name, |context: NativeCallContext, mut items: Array, order: FnPtr| {
            sort(context, &mut items, order).map(|()| items)
        });
    }
    let pass = shared.clone();
    engine.register_fn("map", move |context: NativeCallContext, items: Array, each: FnPtr| {
        let result = |(mut item, place): (Dynamic, i64)| {
            let result = each.call_raw_with_extra_args(
                "map",
                &context,
                Some(&mut item),
                [],
                [place.into()],
                Some(0),
            )?;
            pass.borrow_mut().meter.charge(&result).map(|()| result)
        };
        items.into_iter().zip(0..).map(result).collect::<Fallible<Array>>()
    });
    engine
        .register_fn("zip", |_: Array, _: Array, _: FnPtr| -> Fallible<()> {
            Err(mistake("there is no `zip` here: use `map` or a loop"))
        })
        .register_fn("pad", pad)
        .register_fn("replace", replace)
        .register_fn("replace", |text: &mut ImmutableString, old: char, new: &str| {
            replace(text, &old.to_string(), new)
        });
}

fn replace(text: &mut ImmutableString, old: &str, new: &str) -> Fallible<()> {
    if text.matches(old).count().saturating_mul(new.len()) > MOST_TEXT_BYTES {
        return Err(mistake("a string would be too long"));
    }
    *text = text.replace(old, new).into();
    Ok(())
}

fn pad(text: &mut ImmutableString, length: i64, padding: &str) -> Fallible<()> {
    if length > MOST_TEXT_BYTES as i64 {
        return Err(mistake("a string would be too long"));
    }
    let missing = usize::try_from(length).unwrap_or(0).saturating_sub(text.chars().count());
    text.make_mut().extend(padding.chars().cycle().take(missing));
    Ok(())
}

/// Rhai's own panics if the order contradicts itself, which would abort the page.
fn sort(context: NativeCallContext, items: &mut Array, order: FnPtr) -> Fallible<()> {
    for next in 1..items.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = low.midpoint(high);
            let pair = (items[middle].clone(), items[next].clone());
            let verdict: Dynamic = order.call_within_context(&context, pair)?;
            let is_in_order = verdict.as_int().map(|sign| sign <= 0).or_else(|_| verdict.as_bool());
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
