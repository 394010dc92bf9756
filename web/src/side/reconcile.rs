//! A controller's last reconcile, as observe, compare and act.

use leptos::prelude::*;
use setpoint::view::{Comparison, ControlLoop, Reconcile};

use crate::text::{clock, prose};

#[component]
pub fn LastReconcile(shown: Memo<Option<ControlLoop>>) -> impl IntoView {
    // Apart from the rest, so that the boxes light up only for a new reconcile.
    let main = Memo::new(move |_| {
        shown.read().as_ref().map(|shown| (shown.subject.clone(), shown.main.clone()))
    });
    let steps = move || match main.get() {
        Some((subject, Some(reconcile))) => steps(&subject, &reconcile),
        Some((subject, None)) => note(&format!("It has not looked at `{subject}` yet.")),
        None => note("There is no ReplicaSet or Deployment, so a pod that goes is not replaced."),
    };
    let since = move || {
        let later = shown.read().as_ref()?.later.clone()?;
        let found = match later.comparison {
            Some(Comparison::Counts { desired, counted, .. }) => {
                format!("{desired} desired, {counted} counted, ")
            }
            _ => String::new(),
        };
        let at = clock(later.at_ms);
        let text = format!("Looked again at `{at}`: {found}no further action.");
        Some(view! { <p class="since">{prose(&text)}</p> })
    };
    view! { <div class="reconcile" data-reconcile="">{steps} {since}</div> }.into_any()
}

fn note(text: &str) -> AnyView {
    view! { <p class="woken">{prose(text)}</p> }.into_any()
}

fn steps(subject: &str, reconcile: &Reconcile) -> AnyView {
    let comparison = match &reconcile.comparison {
        Some(Comparison::Counts { desired, counted, result, tone }) => view! {
            <p class=format!("sum {}", tone.name())>
                <b class="desired">{desired.to_string()}</b> " desired − "
                <b>{counted.to_string()}</b> " counted = "
                <b class="result">{result.clone()}</b>
            </p>
        }
        .into_any(),
        Some(Comparison::Text(text)) => lines(std::slice::from_ref(text), ""),
        None => lines(&[], "Nothing to compare."),
    };
    let verb = if reconcile.has_acted { "Last acted" } else { "Last looked" };
    let woken_by = reconcile.woken_by.join("; ");
    view! {
        <div class="occasion">
            <p><b>{format!("{verb} at {}", clock(reconcile.at_ms))}</b> {prose(&format!(", for `{subject}`"))}</p>
            {note(&format!("What woke it: {woken_by}"))}
        </div>
        {step("1 Observe", lines(&reconcile.observed, "Nothing."))}
        {step("2 Compare", comparison)}
        {step("3 Act", lines(&reconcile.actions, "Nothing to do."))}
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
