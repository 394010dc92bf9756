//! Messages about the last action, one at a time. They lie over the foot of the stage, so that
//! nothing moves when one appears.

mod index;
mod suggestions;
mod tools;

use leptos::prelude::*;

use crate::executor::JobKind;
use crate::icon::{self, icon};
use crate::session::Feedback;
use crate::text::{format_time, prose};
use crate::ui::Ui;
pub use suggestions::{Suggestion, is_first_visit};
pub use tools::{Guide, add_bare_pod};

const STOPPED: (&str, &str) =
    ("Time is stopped. ", "The cluster cannot react until you press Play or Step.");

#[derive(Clone, PartialEq)]
enum GuideMessage {
    Working,
    Error(String),
    Note(&'static str, String),
    TimeIsStopped,
    Hint(&'static str),
}

#[component]
pub fn GuideMessages(ui: Ui) -> impl IntoView {
    let Ui { session, playback, .. } = ui;
    let reached_ms = move || session.executor.reached_ms(JobKind::Task);
    let message =
        Memo::new(move |_| match (session.messages.feedback.get(), playback.is_playing()) {
            _ if reached_ms().is_some() => Some(GuideMessage::Working),
            (Some(Feedback::Error(error)), _) => Some(GuideMessage::Error(error)),
            (Some(Feedback::Hint(text)), _) => Some(GuideMessage::Hint(text)),
            (Some(Feedback::Note(lead, what)), _) => Some(GuideMessage::Note(lead, what)),
            (Some(Feedback::Accepted), false) => Some(GuideMessage::TimeIsStopped),
            _ => None,
        });
    Effect::new(move || match message.get() {
        Some(GuideMessage::TimeIsStopped) => {
            session.messages.announce(&[STOPPED.0, STOPPED.1].concat())
        }
        Some(GuideMessage::Working) => {
            session.messages.announce("Working ahead. The guide can stop it.")
        }
        _ => {}
    });

    let section = NodeRef::<leptos::html::Section>::new();
    let dismiss = move |_| {
        if message.get_untracked() == Some(GuideMessage::Working) {
            session.executor.cancel(JobKind::Task);
        }
        session.messages.feedback.set(None);
        // The button is about to be removed, and the focus would be lost with it.
        _ = section.get_untracked().map(|section| section.focus());
    };
    let progress = move || format!("At {}", format_time(reached_ms().unwrap_or(0)));
    let draw = move |message: GuideMessage| {
        let dismiss_button = match message {
            GuideMessage::Working => view! { <button class="small" on:click=dismiss>"Stop"</button> }.into_any(),
            _ => view! { <button class="bare" aria-label="Dismiss" on:click=dismiss>{icon(icon::CLOSE)}</button> }.into_any(),
        };
        let (class, lead, text) = match &message {
            GuideMessage::Working => ("wait", "Working ahead. ", progress.into_any()),
            GuideMessage::Error(error) => ("bad", "That did not work. ", error.clone().into_any()),
            GuideMessage::Note(lead, detail) => ("wait", *lead, prose(detail)),
            GuideMessage::TimeIsStopped => ("wait", STOPPED.0, prose(STOPPED.1)),
            GuideMessage::Hint(text) => ("tip", "What to watch: ", prose(text)),
        };
        view! {
            <div class=format!("row message {class}") data-message=class>
                <p class="grow"><b>{lead}</b> {text}</p>
                {move || ui.runs.replaced.read().is_some().then(|| view! {
                    <button class="small" hidden=move || !ui.course.route.read().shows_sandbox() on:click=move |_| ui.reopen_replaced_run()>"Back to my run"</button>
                })}
                {dismiss_button}
            </div>
        }
    };

    view! {
        <section class="guide-messages" role="group" aria-label="Guide" tabindex="-1" node_ref=section>
            {move || message.get().map(draw)}
        </section>
    }
    .into_any()
}
