//! The Queue pane: the work that is at each stage of a controller's loop.

use leptos::prelude::*;
use setpoint_insight::inside::{PipelineItem, PipelineStage};

use super::controller::controller_memo;
use crate::session::Session;
use crate::text::{prose, tag};

pub fn pane(session: Session) -> AnyView {
    let condition = controller_memo(session, |inside| inside.status_line());
    let stations = controller_memo(session, |inside| inside.work());
    view! {
        <p class="woken">{move || condition.get()}</p>
        <div class="stations">{move || stations.get().into_iter().map(station).collect_view()}</div>
    }
    .into_any()
}

fn station(station: PipelineStage) -> AnyView {
    let item =
        |item: PipelineItem| view! { <p>{tag(item.tone, &item.state)} " " {prose(&item.text)}</p> };
    view! {
        <div class="box" data-station=station.title>
            <h3 class="eyebrow">{station.title}</h3>
            {station.items.into_iter().map(item).collect_view()}
            {station.footnote.map(|footnote| view! { <small>{footnote}</small> })}
        </div>
    }
    .into_any()
}
