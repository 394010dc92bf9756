//! The Map view: every workload at once, as cards and the wires between them.

mod card;

use leptos::prelude::*;
use setpoint_run::RunInternals;
use setpoint_viewmodel::map::{Graph, MapCaption, MapLayout, MapWire, Relation};

use crate::stage::{Measurer, em, number};
use crate::text::namespace_caption;
use crate::ui::Ui;

pub fn view(ui: Ui) -> AnyView {
    let session = ui.session;
    let element = NodeRef::new();
    let measures = Measurer::new(element).measures;
    let graph = Memo::new(move |_| {
        let view = session.snapshot.view.read();
        session.engine.watch_run(|run| Graph::of(run.cluster(), &view))
    });
    let layout = Memo::new(move |_| match measures.read().width {
        width if width > 0.0 => MapLayout::of(&graph.read(), width),
        _ => MapLayout::default(),
    });
    let ids = move || Vec::from_iter(layout.read().cards.iter().map(|card| card.id.clone()));
    let left_out = Memo::new(move |_| session.snapshot.view.read().beyond_limits.join(", "));
    view! {
        <div
            class="graph"
            role="group"
            aria-label="Map of the cluster"
            node_ref=element
            style:height=move || em(layout.read().height)
        >
            {move || layout.read().captions.iter().map(caption).collect_view()}
            <svg class="wires" viewBox="0 0 1 1" aria-hidden="true">
                {move || layout.read().wires.iter().map(wire).collect_view()}
            </svg>
            <For each=ids key=String::clone children=move |id| card::card(ui, graph, layout, id) />
        </div>
        <p class="not-drawn" hidden=move || left_out.read().is_empty()>
            <small>{move || format!("In the cluster, but not drawn: {}.", left_out.read())}</small>
        </p>
        <div class="vacant" hidden=move || !graph.read().nodes.is_empty()><h2>"Nothing is running"</h2></div>
    }
    .into_any()
}

fn caption(caption: &MapCaption) -> AnyView {
    let text = namespace_caption(&caption.namespace);
    view! {
        <div class="placed caption namespace" style:translate=format!("0 {}", em(caption.y))><p class="clip">{text}</p></div>
    }
    .into_any()
}

fn wire(wire: &MapWire) -> AnyView {
    let [start, first, second, end] =
        wire.curve.map(|(x, y)| format!("{} {}", number(x), number(y)));
    let class = if wire.relation == Relation::Owns { "wire owns" } else { "wire" };
    view! { <path class=class d=format!("M{start}C{first} {second} {end}m-.45 -.3l.45 .3l-.45 .3") /> }
        .into_any()
}
