//! A loop's card, and the two lines that join it to the API server.

use leptos::prelude::*;
use setpoint_viewmodel::loops::{Station, difference};

use crate::text::prose;

pub fn station(station: Memo<Station>) -> AnyView {
    let counts = Memo::new(move |_| station.read().counts);
    let saw = Memo::new(move |_| station.read().saw.clone());
    let did = Memo::new(move |_| station.read().did.clone());
    let remark = Memo::new(move |_| station.read().remark.clone());
    let line =
        |class: &'static str| move |text: String| view! { <p class=class>{prose(&text)}</p> };
    view! {
        <li class="station" data-station=station.read_untracked().name.clone() data-turn=move || station.read().state.name()>
            <div class="links" aria-hidden="true">
                {link("watch", move || (station.read().has_heard, station.read().news_percent))}
                {link("write", move || (station.read().has_written, station.read().write_percent))}
            </div>
            <div class="box">
                <h2 class="row"><span class="mark"></span> <span class="grow">{move || station.read().title.clone()}</span></h2>
                {move || counts.get().map(comparison)}
                {move || saw.get().map(line("saw"))}
                <For each=move || did.get() key=String::clone children=line("did") />
                {move || remark.get().map(line("remark"))}
            </div>
        </li>
    }
    .into_any()
}

/// `state` gives whether anything has gone along the line, and how far the present message has got.
fn link(
    name: &'static str,
    state: impl Fn() -> (bool, Option<u8>) + Copy + Send + Sync + 'static,
) -> AnyView {
    let is_busy = Memo::new(move |_| state().1.is_some());
    let progress = move || format!("{}%", state().1.unwrap_or(100));
    view! {
        <span class=format!("link {name}") class:is-used=move || state().0 class:is-busy=is_busy>
            <small>{name}</small>
            {move || is_busy.get().then(|| view! { <i style=("--progress", progress)></i> })}
        </span>
    }
    .into_any()
}

fn comparison((desired, counted): (i64, i64)) -> AnyView {
    view! {
        <p class="counts">
            "Saw " <b class="want">{desired}</b> " desired − " <b>{counted}</b> " counted "
            <b class=if desired == counted { "result good" } else { "result wait" }>"= " {difference(desired, counted)}</b>
        </p>
    }
    .into_any()
}
