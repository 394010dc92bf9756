//! Shows the progress and the result of "Try to break it".

use leptos::prelude::*;

use crate::script_editor::{CheckFailure, CheckState};
use crate::text::{format_time, prose};
use crate::ui::Ui;

pub fn report(ui: Ui) -> AnyView {
    let script_editor = ui.script_editor;
    // Progress changes often. The memo hides those changes, so that the bar is not rebuilt each
    // time.
    let settled = Memo::new(move |_| {
        Some(script_editor.check_state.get()).filter(|state| !state.is_in_progress())
    });
    let body = move || {
        let settled = settled.get();
        untrack(|| match settled {
            None => progress(ui),
            Some(CheckState::Broken(finding)) => counterexample_view(ui, finding),
            Some(CheckState::Survived(histories)) => view! {
                <p class="reply good" data-check="survived">
                    <b>{format!("It survived {histories} histories. ")}</b>
                    "That is evidence, and not proof. Press Start to see it at work."
                </p>
            }
            .into_any(),
            Some(CheckState::Stopped) => note("Stopped before anything was proved."),
            Some(_) => note(
                "“Try to break it” runs the script on copies of the cluster, through hundreds of histories of meddling and faults. If one breaks it, you are shown the shortest form of that history.",
            ),
        })
    };
    body.into_any()
}

pub fn note(text: &'static str) -> AnyView {
    view! { <p><small>{text}</small></p> }.into_any()
}

fn progress(ui: Ui) -> AnyView {
    let progress = move || match *ui.script_editor.check_state.read() {
        CheckState::Running(progress) => Some(progress),
        _ => None,
    };
    let words = move || match progress() {
        None => "Getting ready…".to_owned(),
        Some(progress) if progress.is_shrinking => {
            "A history breaks it. Making that history shorter…".into()
        }
        Some(progress) => {
            format!("Survived {} of {} histories…", progress.survived, progress.histories)
        }
    };
    view! {
        <div class="trying" data-check="trying">
            <p>{words}</p>
            <progress
                aria-label="Histories survived"
                max=move || progress().map_or(1, |progress| progress.histories).to_string()
                value=move || progress().filter(|progress| !progress.is_shrinking).map(|progress| progress.survived.to_string())
            ></progress>
        </div>
    }
    .into_any()
}

fn counterexample_view(
    ui: Ui,
    CheckFailure { source, actions, at_ms, violation }: CheckFailure,
) -> AnyView {
    let time_button = move |ms: u64| {
        let name = format!("Show the cluster at {}", format_time(ms));
        let show = move |_| {
            ui.script_editor.show_counterexample_at(ms);
            ui.focus_on(".counterexample-bar");
        };
        view! { <button class="small mono" aria-label=name.clone() title=name on:click=show>{format_time(ms)}</button> }
    };
    let action = move |(ms, words, command): (u64, String, String)| {
        view! {
            <li>
                {time_button(ms)}
                <p class="grow">{prose(&words)}</p>
                <code class="clip" title=command.clone()>{command.clone()}</code>
            </li>
        }
        .into_any()
    };
    let heading = move || match *ui.script_editor.draft.buffer.text.read() == source {
        true => "This history breaks it",
        false => "This history broke it, before your edits",
    };
    view! {
        <div class="counterexample" data-check="broken">
            <h3>{heading}</h3>
            <ol>
                {actions.into_iter().map(action).collect_view()}
                <li class="fault-found">{time_button(at_ms)} <p class="grow">{prose(&violation)}</p></li>
            </ol>
        </div>
    }
    .into_any()
}

/// Says that the cluster on screen is a counterexample, and offers a way back to the learner's own.
#[component]
pub fn CounterexampleBar(ui: Ui) -> impl IntoView {
    let back = move |_| {
        ui.script_editor.close_counterexample();
        ui.open_script_editor();
    };
    view! {
        <div class="row counterexample-bar bad" role=ui.landmark("region") aria-label="A history that breaks the script" tabindex="-1" hidden=move || !ui.script_editor.is_showing_counterexample()>
            <p class="grow"><b>"This history breaks the script. "</b> "Rewind, and ask why."</p>
            <button class="small" title="Put your own cluster back" on:click=back>"Back to the script"</button>
        </div>
    }
    .into_any()
}
