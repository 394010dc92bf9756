//! The row of a controller's recent reconciles, and the buttons that browse them.

use leptos::prelude::*;
use setpoint::view::inside::{Beat, Reconciles};

use crate::session::Session;
use crate::text::{prose, truth};

pub fn row(
    session: Session,
    reconciles: Memo<Option<Reconciles>>,
    shown: Memo<Option<u64>>,
) -> AnyView {
    let chosen = session.scope.reconcile;
    let beats = move || reconciles.read().as_ref().map(|it| it.row.clone()).unwrap_or_default();
    let beat = move |beat: Beat| {
        let (first, times) = (beat.numbers.first().copied(), beat.numbers.len());
        let counted = beat.counted.map(|counted| counted.to_string());
        let remark = if times > 1 { format!("×{times}") } else { beat.effect };
        let is_shown = move || shown.get().is_some_and(|shown| beat.numbers.contains(&shown));
        view! {
            <button
                class=format!("beat {}", beat.tone.name())
                data-counted=counted.clone()
                aria-pressed=move || truth(is_shown())
                on:click=move |_| chosen.set(first)
            >
                <b>{counted.clone().unwrap_or("•".into())}</b> " " <small>{remark}</small>
            </button>
        }
        .into_any()
    };
    let browse = move |label: &'static str, target: fn(&Reconciles) -> Option<u64>| {
        let target = move || reconciles.read().as_ref().and_then(target);
        view! {
            <button
                class="small"
                aria-label=format!("{label} reconcile")
                aria-disabled=move || truth(target().is_none())
                on:click=move |_| chosen.set(target().or(chosen.get()))
            >
                {label}
            </button>
        }
    };
    view! {
        <div class="history" hidden=move || reconciles.read().is_none()>
            <p class="woken">{move || reconciles.read().as_ref().map(|it| prose(&it.caption))}</p>
            <div class="beats">
                <For each=beats key=key children=beat />
            </div>
            <div class="row">
                {browse("Earlier", |it| it.earlier)}
                {browse("Later", |it| it.later)}
                <button
                    class="small"
                    title="Show each new action as it happens"
                    aria-disabled=move || truth(chosen.get().is_none())
                    on:click=move |_| chosen.set(None)
                >
                    "Follow"
                </button>
            </div>
        </div>
    }
    .into_any()
}

/// All that it shows, since another controller or a rewind gives its numbers to other reconciles.
fn key(beat: &Beat) -> String {
    let (first, counted) = (beat.numbers.first().unwrap_or(&0), beat.counted.unwrap_or(u64::MAX));
    format!("{first} {} {counted} {}", beat.numbers.len(), beat.effect)
}
