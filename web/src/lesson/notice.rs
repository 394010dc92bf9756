//! Says when a step cannot go as it is written, and offers the one press that sets it right.

use leptos::prelude::*;
use setpoint::lesson::{Error, Mismatch, MismatchKind};

use super::step::Live;
use super::tutor::Move;
use crate::app::Ui;
use crate::text::prose;

impl Ui {
    fn set_right(self) {
        self.clear_bench(false);
        let sequel = move || {
            self.set_stage();
            self.session.announce("The cluster is as this step describes it.");
            // The button has gone, and has taken the focus with it.
            self.focus_on(".lesson-body h2");
        };
        self.tutor.make(Move::Restart, Box::new(sequel));
    }
}

pub fn mismatch(ui: Ui, mismatch: Mismatch, live: Live) -> AnyView {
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
                <button class="primary" on:click=move |_| ui.set_right()>"Set it right"</button>
                <small>{effect}</small>
            </div>
        </div>
    }
    .into_any()
}

/// A mistake in the lesson's file, which no learner can do anything about.
pub fn mistake(error: &Error) -> AnyView {
    let text = format!(
        "This lesson has a mistake, and it is not yours. Its author can find it at {error}"
    );
    view! { <pre class="problem" role="alert" data-mistake="">{text}</pre> }.into_any()
}
