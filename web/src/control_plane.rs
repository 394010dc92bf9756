//! The control plane: the controller manager's leader election, and every control loop
//! grouped by its program.

use leptos::prelude::*;
use setpoint_insight::facts::leadership::Leadership;
use setpoint_insight::tone::Tone;
use setpoint_run::RunInternals;
use setpoint_viewmodel::control_plane::{ClusterComponent, ControllerSummary};

use crate::session::{InspectorTab, Session, TabSubject};
use crate::signals::follow;
use crate::text::{prose, tag};

const MANAGER_FAULTS: [(&str, &str); 4] = [
    ("Kill the leader", "sim manager kill"),
    ("Cut it off", "sim manager cut"),
    ("Make it flap", "sim manager flap"),
    ("Delete the Lease", "kubectl delete lease kube-controller-manager -n kube-system"),
];

pub fn panel(session: Session) -> AnyView {
    let leadership =
        Memo::new(move |_| session.engine.watch_run(|run| Leadership::of(run.cluster())));
    let summary = Memo::new(move |_| {
        leadership.with(|leadership| (leadership.tone, leadership.summary.clone()))
    });
    let programs =
        Memo::new(move |_| session.engine.watch_run(|run| ClusterComponent::all(run.cluster())));
    let names = move || Vec::from_iter(programs.read().iter().map(|program| program.name));
    let fault_button = move |(label, command): (&'static str, &'static str)| {
        view! { <button class="small" title=command on:click=move |_| session.click_or_report(command)>{label}</button> }
    };
    view! {
        <div class="control-plane" data-part="control-plane">
            <p class=move || format!("standing {}", summary.read().0.name())>
                {move || prose(&summary.read().1)}
            </p>
            <div class="election">{replica(leadership, 0)} {lease(leadership)} {replica(leadership, 1)}</div>
            <div class="chips" data-control="faults">{MANAGER_FAULTS.map(fault_button)}</div>
            <For each=names key=|name| *name children=move |name| program(session, programs, name) />
        </div>
    }
    .into_any()
}

fn replica(leadership: Memo<Leadership>, index: usize) -> AnyView {
    let replica = Memo::new(move |_| leadership.read().replicas[index].clone());
    view! {
        <div class=move || format!("box replica {}", replica.read().tone.name()) data-role=move || replica.read().role>
            <div class="row">
                <code class="grow clip-start">{replica.read_untracked().pod.clone()}</code>
                {move || replica.with(|replica| tag(replica.tone, replica.role))}
            </div>
            <small>{move || replica.read().text.clone()}</small>
        </div>
    }
    .into_any()
}

fn lease(leadership: Memo<Leadership>) -> AnyView {
    let lease = Memo::new(move |_| leadership.read().lease.clone());
    let text = Memo::new(move |_| lease.read().text.clone());
    let width = move || {
        lease.with(|lease| {
            format!("{}%", lease.left_ms.saturating_mul(100) / lease.duration_ms.max(1))
        })
    };
    let left = move || match lease.read().left_ms.div_ceil(1000) {
        _ if lease.read().holder.is_empty() => "free".into(),
        0 => "run out".into(),
        seconds => format!("{seconds} s left"),
    };
    view! {
        <div class="lease">
            <div class="row"><h2 class="eyebrow grow">"Lease"</h2> <b>{left}</b></div>
            <div class="countdown" aria-hidden="true"><span style:width=width></span></div>
            <small>{move || prose(&text.read())}</small>
        </div>
    }
    .into_any()
}

fn program(session: Session, programs: Memo<Vec<ClusterComponent>>, name: &'static str) -> AnyView {
    let loops = follow(move || {
        programs
            .read()
            .iter()
            .find(|program| program.name == name)
            .map(|program| program.controllers.clone())
    });
    let names =
        move || Vec::from_iter(loops.read().iter().map(|control_loop| control_loop.name.clone()));
    view! {
        <section class="program" role="group" aria-label=name>
            <h2 class="eyebrow">{name}</h2>
            <For each=names key=String::clone children=move |name| row(session, loops, name) />
        </section>
    }
    .into_any()
}

fn row(session: Session, loops: Memo<Vec<ControllerSummary>>, name: String) -> AnyView {
    let wanted = name.clone();
    let control_loop = follow(move || {
        loops.read().iter().find(|control_loop| control_loop.name == wanted).cloned()
    });
    let ControllerSummary { title, watches, writes, .. } = control_loop.get_untracked();
    let state = move || {
        control_loop.with(|state| {
            let queued =
                (state.depth > 0).then(|| tag(Tone::Wait, &format!("{} queued", state.depth)));
            (queued, tag(state.tone, state.state))
        })
    };
    let chosen = name.clone();
    let inspect = move |_| {
        session.selection.inspect_controller(Some(chosen.clone()));
        session.selection.inspector_wanted.notify();
    };
    let own = name.clone();
    let is_selected = move || {
        let is_inspected = |tab: InspectorTab| tab.subject() == TabSubject::Controller;
        session.selection.tab.get().is_some_and(is_inspected) && session.controller() == own
    };
    view! {
        <button class="loop" class:is-selected=is_selected data-loop=name.clone() on:click=inspect>
            <span class="row"><b class="grow clip">{title}</b> {state}</span>
            <small><i>"Watches "</i> {watches}</small>
            <small hidden=writes.is_empty()><i>"Writes "</i> {writes}</small>
        </button>
    }
    .into_any()
}
