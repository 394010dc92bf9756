//! The Cache pane: a controller's informer cache beside what the API server stores.

use leptos::prelude::*;
use setpoint_insight::inside::CacheRow;

use super::controller::controller_memo;
use crate::session::Session;
use crate::text::{prose, tag};

pub fn pane(session: Session) -> AnyView {
    let condition = controller_memo(session, |inside| inside.status_line());
    let cache = controller_memo(session, |inside| inside.cache());
    view! {
        <p class="woken">{move || condition.get()} " " {move || cache.read().summary.clone()}</p>
        <div class="cache-sides eyebrow" aria-hidden="true"><span>"It believes"</span> <span>"API server"</span></div>
        <ul class="cache">{move || cache.get().rows.into_iter().map(row).collect_view()}</ul>
    }
    .into_any()
}

fn row(row: CacheRow) -> AnyView {
    let label = row.difference.map(|difference| difference.label());
    let side = |whose: &'static str, state: Option<String>| {
        let class = if state.is_some() { "" } else { "is-absent" };
        view! { <p class=class><span class="spoken">{whose}</span> {state.unwrap_or("not there".into())}</p> }
    };
    view! {
        <li class=label.map_or("", |(tone, _)| tone.name()) data-cached=label.map_or("same", |(_, word)| word)>
            <div class="row">
                <small>{row.kind}</small>
                <span class="mono grow clip-start"><bdi>{row.name}</bdi></span>
                {label.map(|(tone, word)| tag(tone, word))}
            </div>
            <div class="cache-sides">{side("It believes: ", row.cached)} {side("API server: ", row.stored)}</div>
            {row.pending_events.map(|event| view! { <small>{prose(&event)}</small> })}
        </li>
    }
    .into_any()
}
