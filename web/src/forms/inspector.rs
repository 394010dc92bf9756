//! The inspector: one object as kubectl shows it, kept up to date while time runs.

use leptos::prelude::*;
use setpoint::Run;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_run::RunInternals;
use setpoint_viewmodel::inspect::{InspectMode, InspectOutput, containers_of};

use crate::editor::listing;
use crate::session::Session;
use crate::text::{aria_bool, prose};
use crate::ui::Ui;

pub fn form(ui: Ui, subject: InspectTarget) -> AnyView {
    inspector(ui, subject, None, None)
}

/// If there is a `summary`, it becomes the first tab. `actions` are shown beside the Close button.
pub fn inspector(
    ui: Ui,
    subject: InspectTarget,
    summary: Option<AnyView>,
    actions: Option<AnyView>,
) -> AnyView {
    let session = ui.session;
    let containers = session.engine.with_run(|run| containers_of(run.cluster(), &subject));
    let logs =
        |container: &String, previous| InspectMode::Logs { container: container.clone(), previous };
    // `None` is the summary.
    let shown = RwSignal::new(summary.is_none().then_some(InspectMode::Describe));
    let is_on_logs = move || matches!(*shown.read(), Some(InspectMode::Logs { .. }));

    let tab = move |label: &str, aspect: Option<InspectMode>, is_group: bool| {
        let own = aspect.clone();
        let is_shown =
            move || aria_bool(if is_group { is_on_logs() } else { *shown.read() == own });
        view! {
            <button class="small" aria-pressed=is_shown on:click=move |_| shown.set(aspect.clone())>
                {label.to_owned()}
            </button>
        }
        .into_any()
    };
    let mut tabs = Vec::from_iter(summary.is_some().then(|| tab("Summary", None, false)));
    let aspects = [
        ("Describe", InspectMode::Describe),
        ("YAML", InspectMode::Yaml),
        ("Events", InspectMode::Events),
    ];
    tabs.extend(aspects.map(|(label, aspect)| tab(label, Some(aspect), false)));
    tabs.extend(containers.first().map(|first| tab("Logs", Some(logs(first, false)), true)));
    let sources = containers.iter().flat_map(|name| {
        let before = format!("{name}, before its restart");
        [tab(name, Some(logs(name, false)), false), tab(&before, Some(logs(name, true)), false)]
    });

    let title = format!("{} {}", subject.kind, subject.name);
    let edit = subject.edit_command();
    let page = move || shown.get().map(|aspect| printout(session, subject.clone(), aspect));
    view! {
        <div class="sheet is-wide inspector">
            <h2 id="dialog-title">{title}</h2>
            <div class="row tabs" role="group" aria-label="Views">{tabs}</div>
            <div class="row tabs" role="group" aria-label="Containers" hidden=move || !is_on_logs()>
                {sources.collect_view()}
            </div>
            <div class="summary-page" hidden=move || shown.read().is_some()>{summary}</div>
            {page}
            <div class="row buttons">
                {actions}
                <button
                    hidden=move || *shown.read() != Some(InspectMode::Yaml)
                    on:click=move |_| {
                        ui.dialogs.close();
                        session.click_or_report(&edit);
                    }
                >
                    "Edit"
                </button>
                <button data-first="" on:click=move |_| ui.dialogs.close()>"Close"</button>
            </div>
        </div>
    }
    .into_any()
}

fn printout(session: Session, subject: InspectTarget, aspect: InspectMode) -> AnyView {
    let is_yaml = aspect == InspectMode::Yaml;
    // Ages are shown in seconds, so the output is recomputed only once a second or when the run
    // changes.
    let moment = Memo::new(move |_| {
        session.snapshot.now_ms.get() / 1000 + session.engine.with_run(Run::revision)
    });
    let printout = Memo::new(move |_| {
        moment.track();
        session.engine.with_run(|run| InspectOutput::of(run, &subject, &aspect))
    });
    let body = if is_yaml {
        view! { <div class="lines" inner_html=move || listing(&printout.read().text)></div> }
            .into_any()
    } else {
        view! { <pre>{move || printout.read().text.clone()}</pre> }.into_any()
    };
    view! {
        <p class="command mono">{move || printout.read().command.clone()}</p>
        <div class="code" role="region" aria-label="Output" tabindex="0" data-printout="">{body}</div>
        <p class="explanation">{move || prose(&printout.read().notices.join(" "))}</p>
    }
    .into_any()
}
