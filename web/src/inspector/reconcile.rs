//! One of a controller's reconciles, as observe, compare and act.

use leptos::prelude::*;
use setpoint_insight::inside::{ComparisonView, ReconcileView};

use super::controller::controller_memo;
use super::history;
use crate::session::Session;
use crate::text::{format_time, prose};

pub fn pane(session: Session) -> AnyView {
    let chosen = session.selection.reconcile;
    // The pane follows what the controller does about the focused workload.
    let followed = Memo::new(move |_| {
        let view = session.snapshot.view.read();
        let controller = session.controller();
        let mut loops = session.selection.focused_workload(&view)?.loops.iter();
        loops
            .find(|control_loop| control_loop.controller.eq_ignore_ascii_case(&controller))
            .cloned()
    });
    let reconciles = controller_memo(session, move |inside| match &*followed.read() {
        Some(followed) => inside.reconciles_of(followed, chosen.get()),
        None => inside.reconciles(chosen.get()),
    });
    // This is a memo of its own, so that the boxes flash only for a new reconcile.
    let shown = Memo::new(move |_| reconciles.read().as_ref().map(|found| found.shown.clone()));
    let number = Memo::new(move |_| shown.read().as_ref().map(|shown| shown.number));
    let steps = move || match &*shown.read() {
        Some(reconcile) => steps(reconcile),
        None => note("It has had nothing to reconcile yet."),
    };
    let since = move || {
        let later = followed.read().as_ref()?.later.clone().filter(|_| chosen.get().is_none())?;
        let outcome = if shows_a_gap(&later) { "no action" } else { "nothing to do" };
        let found = match later.comparison {
            Some(ComparisonView::Counts { desired, counted, .. }) => {
                format!("{desired} desired, {counted} counted, ")
            }
            _ => String::new(),
        };
        let at = format_time(later.at_ms);
        let text = format!("Latest look, at `{at}`: {found}{outcome}. Before that:");
        Some(view! { <p class="since">{prose(&text)}</p> })
    };
    view! {
        {history::row(session.selection, reconciles, number)}
        <div class="reconcile" data-reconcile="">{since} {steps}</div>
    }
    .into_any()
}

/// Whether the desired and counted numbers differ. A buggy script may see that, and yet not act.
fn shows_a_gap(reconcile: &ReconcileView) -> bool {
    matches!(reconcile.comparison, Some(ComparisonView::Counts { desired, counted, .. }) if desired != counted)
}

fn note(text: &str) -> AnyView {
    view! { <p class="woken">{prose(text)}</p> }.into_any()
}

fn steps(reconcile: &ReconcileView) -> AnyView {
    let comparison = match &reconcile.comparison {
        Some(ComparisonView::Counts { desired, counted, result, tone }) => view! {
            <p class=format!("sum {}", tone.name())>
                <b class="desired">{desired.to_string()}</b> " desired − "
                <b>{counted.to_string()}</b> " counted = "
                <b class="result">{result.clone()}</b>
            </p>
        }
        .into_any(),
        Some(ComparisonView::Text(text)) => lines(std::slice::from_ref(text), ""),
        None => lines(&[], "Nothing to compare."),
    };
    let verb = if reconcile.has_acted { "Acted" } else { "Looked" };
    let inaction = if shows_a_gap(reconcile) { "It did nothing." } else { "Nothing to do." };
    let subject = &reconcile.subject;
    let mut woken_by = reconcile.woken_by.clone();
    // Each object in a new controller's initial list wakes it with the same description.
    woken_by.dedup();
    let woken_by = woken_by.join("; ");
    view! {
        <div class="occasion">
            <p><b>{format!("{verb} at {}", format_time(reconcile.at_ms))}</b> {prose(&format!(", for `{subject}`"))}</p>
            {note(&format!("What woke it: {woken_by}"))}
        </div>
        {step("1 Observe", lines(&reconcile.observed, "Nothing."))}
        {step("2 Compare", comparison)}
        {step("3 Act", lines(&reconcile.actions, inaction))}
    }
    .into_any()
}

fn step(name: &'static str, content: AnyView) -> impl IntoView {
    view! { <div class="box"><h3 class="eyebrow">{name}</h3> {content}</div> }
}

fn lines(lines: &[String], if_none: &'static str) -> AnyView {
    if lines.is_empty() {
        return view! { <p>{if_none}</p> }.into_any();
    }
    lines.iter().map(|line| view! { <p>{prose(line)}</p> }).collect_view().into_any()
}
