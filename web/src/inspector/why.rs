//! The "Why?" tab, which answers a question about the cluster.

use leptos::html;
use leptos::prelude::*;
use setpoint::diagnosis::{Finding, Fix};
use setpoint::why::{Answer, Link, Question};
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_viewmodel::view::VerdictView;

use super::{facts, objects};
use crate::session::Session;
use crate::text::{format_time, prose, tag};
use crate::ui::Ui;

const INVITATION: &str =
    "Press Why? on a pod, a workload, a Service or a line of what just happened.";

pub fn panel(ui: Ui) -> AnyView {
    let session = ui.session;
    let asked = session.selection.question;
    let subject = Memo::new(move |_| session.subject().filter(|_| session.has_inspector()));
    let question = Memo::new(move |_| {
        let about = |it: InspectTarget| Question::object(&it.kind, &it.namespace, &it.name);
        asked.get().or_else(|| subject.get().map(about))
    });
    let described = Memo::new(move |_| {
        subject.get().filter(|_| matches!(*question.read(), Some(Question::Object { .. })))
    });
    let status = Memo::new(move |_| {
        question
            .get()
            .and_then(|question| session.snapshot.view.read().status_of(&question).cloned())
    });
    // The verdict comes first, so a fix is sought only once its findings are on the screen.
    let wants_fix = Memo::new(move |_| {
        let has_findings = status.read().as_ref().is_some_and(|status| !status.findings.is_empty());
        question.get().filter(|_| has_findings && !ui.tutor.is_mystery())
    });
    Effect::new(move || session.forecast.request_fix(wants_fix.get()));
    on_cleanup(move || session.forecast.request_fix(None));
    let fix = Memo::new(move |_| {
        let question = wants_fix.get()?;
        session.engine.watch_run(|run| session.forecast.fix(run, &question))
    });
    // The answer about an object is kept up to date. The answer about a change or a request stays
    // as it was when the question was asked.
    let answers = Memo::new(move |_| {
        let answer = |question| session.engine.watch_run(|run| run.why(question));
        match &question.get() {
            None => Err(INVITATION.into()),
            Some(question @ Question::Object { .. }) => answer(question),
            Some(question) => untrack(|| answer(question)),
        }
    });

    // The panel takes the focus, since the button that asked may be far away or on a tab that has
    // closed.
    let panel = NodeRef::<html::Div>::new();
    Effect::new(move || {
        if let Some(panel) = panel.get().filter(|_| asked.read().is_some()) {
            _ = panel.focus();
        }
    });

    view! {
        <div class="answers" role="group" aria-label="Why?" tabindex="-1" node_ref=panel>
            <div class="box" data-part="verdict" hidden=move || status.read().is_none()>
                <h3 class="eyebrow">"Will waiting help?"</h3>
                {move || status.get().map(|status| verdict(session, status))}
                {tried_fix(ui, fix)}
            </div>
            {move || described.get().map(|subject| view! {
                <div class="about">
                    {(subject.kind == "Pod").then(|| facts::of_pod(session, subject.clone()))}
                    {objects::related(session, subject)}
                </div>
            })}
            {move || match answers.get() {
                Ok(answers) => answers.into_iter().map(chain).collect_view().into_any(),
                Err(reason) => view! { <p class="unanswered">{reason}</p> }.into_any(),
            }}
        </div>
    }
    .into_any()
}

fn verdict(session: Session, status: VerdictView) -> AnyView {
    let finding = |Finding { code, text, reveal, change, field, advice, .. }| {
        let run = |command: String| {
            let shown = command.clone();
            view! {
                <button class="small command" title="Run it" on:click=move |_| session.click_or_report(&command)>{shown}</button>
            }
        };
        view! {
            <div class="finding" data-finding=code>
                <p>{prose(&text)}</p>
                {reveal.map(run)}
                {advice.map(|advice| view! { <small>{prose(&advice)}</small> })}
                {change.zip(field).map(|(object, field)| view! { <small class="place">"Field " <code>{field}</code> " of " <code>{object}</code></small> })}
            </div>
        }
        .into_any()
    };
    view! {
        <p>{tag(status.tone, &status.word)} " " {prose(&status.lead)}</p>
        {status.findings.into_iter().map(finding).collect_view()}
    }
    .into_any()
}

/// Shows a tested fix. The time in its text changes with each new test, so the button depends only
/// on the commands, and keeps the focus.
fn tried_fix(ui: Ui, fix: Memo<Option<Fix>>) -> AnyView {
    let session = ui.session;
    let script = Memo::new(move |_| fix.read().as_ref().map(|fix| fix.commands.join("\n")));
    let put_at_prompt = move |_| {
        let Some(script) = script.get_untracked() else { return };
        // A half-typed command is saved to the history.
        let typed = ui.prompt.get_untracked();
        if !typed.trim().is_empty() && typed != script {
            ui.storage.add_to_history(&typed);
        }
        ui.prompt.set(script);
        ui.focus_prompt();
    };
    let block = move |script: String| {
        view! {
            <div class="finding fix" data-fix="">
                <p><b>{move || fix.get().map(|fix| fix.text)}</b></p>
                <pre>{script}</pre>
                {move || session.visibility.shows("terminal").then(|| view! { <button class="small" on:click=put_at_prompt>"Put it at the prompt"</button> })}
            </div>
        }
    };
    (move || script.get().map(block)).into_any()
}

pub fn chain(answer: Answer) -> AnyView {
    let aside = |class: &'static str, text: &str| {
        view! { <small class=class>{prose(text)}</small> }.into_any()
    };
    let link = |link: Link| {
        let notes = link.notes.iter().map(|note| aside("", note));
        let faults = link.faults.iter().map(|fault| aside("hindrance", &format!("Fault: {fault}")));
        view! {
            <li class=if link.follows_gap { "follows-gap" } else { "" } data-link="">
                <time class="mono">{format_time(link.at_ms)}</time>
                <p><b>{link.actor}</b> " " {prose(&link.text)} {notes.chain(faults).collect_view()}</p>
            </li>
        }
        .into_any()
    };
    view! {
        <div>
            <h3>{prose(&answer.title)}</h3>
            <ol class="happenings">{answer.links.into_iter().map(link).collect_view()}</ol>
        </div>
    }
    .into_any()
}
