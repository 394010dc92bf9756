//! What came of trying to break the script.

use leptos::prelude::*;

use super::attack::{Finding, Outcome};
use crate::app::Ui;
use crate::text::{clock, prose};

pub fn report(ui: Ui) -> AnyView {
    let bench = ui.bench;
    // The bar moves often, and must not be drawn anew each time.
    let settled = Memo::new(move |_| Some(bench.outcome.get()).filter(|it| !it.is_open()));
    let body = move || {
        let settled = settled.get();
        untrack(|| match settled {
            None => progress(ui),
            Some(Outcome::Broken(finding)) => history(ui, finding),
            Some(Outcome::Survived(histories)) => view! {
                <p class="reply good" data-check="survived">
                    <b>{format!("It survived {histories} histories. ")}</b>
                    "That is evidence, and not proof. Press Start to see it at work."
                </p>
            }
            .into_any(),
            Some(Outcome::Stopped) => note("Stopped before anything was proved."),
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
    let progress = move || match *ui.bench.outcome.read() {
        Outcome::Trying(progress) => Some(progress),
        _ => None,
    };
    let words = move || match progress() {
        None => "Getting ready…".to_owned(),
        Some(it) if it.is_shrinking => "A history breaks it. Making that history shorter…".into(),
        Some(it) => format!("Survived {} of {} histories…", it.survived, it.histories),
    };
    view! {
        <div class="trying" data-check="trying">
            <p>{words}</p>
            <progress
                aria-label="Histories survived"
                max=move || progress().map_or(1, |it| it.histories).to_string()
                value=move || progress().filter(|it| !it.is_shrinking).map(|it| it.survived.to_string())
            ></progress>
        </div>
    }
    .into_any()
}

fn history(ui: Ui, Finding { source, acts, at_ms, fault }: Finding) -> AnyView {
    let moment = move |ms: u64| {
        let name = format!("Show the cluster at {}", clock(ms));
        let show = move |_| {
            ui.show_history_at(ms);
            ui.focus_on(".detour");
        };
        view! { <button class="small mono" aria-label=name.clone() title=name on:click=show>{clock(ms)}</button> }
    };
    let act = move |(ms, words, command): (u64, String, String)| {
        view! {
            <li>
                {moment(ms)}
                <p class="grow">{prose(&words)}</p>
                <code class="clip" title=command.clone()>{command.clone()}</code>
            </li>
        }
        .into_any()
    };
    let lead = move || match *ui.bench.draft.buffer.text.read() == source {
        true => "This history breaks it",
        false => "This history broke it, before your edits",
    };
    view! {
        <div class="counterexample" data-check="broken">
            <h3>{lead}</h3>
            <ol>
                {acts.into_iter().map(act).collect_view()}
                <li class="fault-found">{moment(at_ms)} <p class="grow">{prose(&fault)}</p></li>
            </ol>
        </div>
    }
    .into_any()
}

/// Says that the cluster on the screen is not the learner's own, and leads back.
#[component]
pub fn DetourBar(ui: Ui) -> impl IntoView {
    let back = move |_| {
        ui.end_detour();
        ui.open_bench();
    };
    view! {
        <div class="row detour bad" role=ui.landmark("region") aria-label="A history that breaks the script" tabindex="-1" hidden=move || !ui.is_on_detour()>
            <p class="grow"><b>"This history breaks the script. "</b> "Rewind, and ask why."</p>
            <button class="small" title="Put your own cluster back" on:click=back>"Back to the script"</button>
        </div>
    }
    .into_any()
}
