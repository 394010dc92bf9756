//! The notice that the cluster no longer matches the step, with the button that restarts the step.

use leptos::prelude::*;
use setpoint::lesson::Error;
use setpoint_course::lesson::{Mismatch, MismatchKind};

use super::step::StepMemos;
use crate::text::prose;
use crate::ui::Ui;

pub fn mismatch(ui: Ui, mismatch: Mismatch, live: StepMemos) -> AnyView {
    let Mismatch { kind, details, .. } = mismatch;
    let effect = match kind {
        MismatchKind::Opening => "Puts the step's own cluster in its place.",
        _ if live.answer.get_untracked().is_some() => "Restarts the step. Your answer is kept.",
        _ => "Restarts the step.",
    };
    let detail = |sentence: &String| view! { <li>{prose(sentence)}</li> }.into_any();
    let list = (!details.is_empty())
        .then(|| view! { <ul>{details.iter().map(detail).collect_view()}</ul> }.into_any());
    view! {
        <div class="mismatch wait" data-news="" data-mismatch="">
            <p><b>{kind.headline()}</b> " " {kind.consequence()}</p>
            {list}
            <div class="row">
                <button class="primary" on:click=move |_| ui.fix_mismatch()>"Set it right"</button>
                <small>{effect}</small>
            </div>
        </div>
    }
    .into_any()
}

/// Shows an error in the lesson's file, which the learner cannot fix.
pub fn authoring_error(error: &Error) -> AnyView {
    let text = format!(
        "This lesson has a mistake, and it is not yours. Its author can find it at {error}"
    );
    view! { <pre class="problem" role="alert" data-mistake="">{text}</pre> }.into_any()
}
