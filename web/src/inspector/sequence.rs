//! A sequence diagram, with the API server in the middle. Positions are percentages of the width.

use leptos::prelude::*;
use setpoint_insight::inside::{Lifeline, MessageDirection, SequenceMessage};

use super::controller::controller_memo;
use crate::session::Session;
use crate::text::{format_time, prose};

const MIDDLE: usize = 50;
/// Names are wider than the gaps between lifelines, so they are staggered over this many heights.
const TIERS: usize = 3;

pub fn pane(session: Session) -> AnyView {
    let sequence = controller_memo(session, |inside| inside.sequence());
    let lifelines = move || {
        let lifelines = &sequence.read().lifelines;
        let draw = |(index, line): (usize, &Lifeline)| {
            let class = if line.is_chosen { "lifeline is-chosen" } else { "lifeline" };
            lifeline(class, &line.name, position(lifelines, &line.name), 1 + index % TIERS)
        };
        lifelines.iter().enumerate().map(draw).collect_view()
    };
    let messages = move || {
        let sequence = sequence.read();
        let draw =
            |sent: &SequenceMessage| message(sent, position(&sequence.lifelines, &sent.lifeline));
        sequence.messages.iter().map(draw).collect_view()
    };
    view! {
        <p class="woken">"No controller calls another. Every arrow starts or ends at the API server."</p>
        <div class="sequence">
            <div aria-hidden="true">{lifeline("lifeline is-server", "API server", MIDDLE, 0)} {lifelines}</div>
            <div class="messages" role="group" aria-label="Messages, oldest first" tabindex="0"><ol>{messages}</ol></div>
        </div>
        <small>"Solid: a write. Dashed: a watch event. Ring: unseen by the API server."</small>
    }
    .into_any()
}

/// Returns a lifeline's position. Those of each side are spread evenly between its edge and the
/// middle.
fn position(lifelines: &[Lifeline], name: &str) -> usize {
    let is_left = lifelines.iter().any(|line| line.name == name && line.is_left);
    let side = || lifelines.iter().filter(|line| line.is_left == is_left);
    let index = side().position(|line| line.name == name).unwrap_or(0);
    let half_steps = 2 * index + if is_left { 1 } else { 2 };
    MIDDLE * half_steps / (2 * side().count() + 1) + if is_left { 0 } else { MIDDLE }
}

fn lifeline(class: &'static str, name: &str, x: usize, tier: usize) -> AnyView {
    view! {
        <div class=class style:left=format!("{x}%") style:top=format!("calc({tier} * 1.25em)")>
            <span>{name.to_owned()}</span>
        </div>
    }
    .into_any()
}

fn message(message: &SequenceMessage, x: usize) -> AnyView {
    let (class, far_end) = match message.direction {
        MessageDirection::Write => ("write", MIDDLE),
        MessageDirection::Watch => ("watch", MIDDLE),
        MessageDirection::InFlight => ("watch is-coming", MIDDLE),
        MessageDirection::Local => ("local", x),
    };
    let points_left = (x < MIDDLE) != (message.direction == MessageDirection::Write);
    view! {
        <li class=class>
            <p><time class="mono">{format_time(message.at_ms)}</time> " " {prose(&message.text)}</p>
            <div
                class=if points_left { "arrow points-left" } else { "arrow" }
                style:left=format!("{}%", x.min(far_end))
                style:width=format!("{}%", x.abs_diff(far_end))
            ></div>
        </li>
    }
    .into_any()
}
