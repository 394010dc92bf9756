//! The control plane: the manager's election, and every loop by the program that it runs in.

use leptos::prelude::*;
use setpoint::view::Tone;
use setpoint::view::control_plane::{Leadership, Loop, Program};

use crate::session::Session;
use crate::signals::follow;
use crate::text::{prose, tag};

const MISHAPS: [(&str, &str); 4] = [
    ("Kill the leader", "sim manager kill"),
    ("Cut it off", "sim manager cut"),
    ("Make it flap", "sim manager flap"),
    ("Delete the Lease", "kubectl delete lease kube-controller-manager -n kube-system"),
];

pub fn panel(session: Session) -> AnyView {
    let leadership = Memo::new(move |_| session.look(|run| run.leadership()));
    let summary = Memo::new(move |_| leadership.with(|it| (it.tone, it.summary.clone())));
    let programs = Memo::new(move |_| session.look(|run| run.programs()));
    let names = move || Vec::from_iter(programs.read().iter().map(|program| program.name));
    let mishap = move |(label, command): (&'static str, &'static str)| {
        view! { <button class="small" title=command on:click=move |_| session.act(command)>{label}</button> }
    };
    view! {
        <div class="control-plane" data-part="control-plane">
            <p class=move || format!("standing {}", summary.read().0.name())>
                {move || prose(&summary.read().1)}
            </p>
            <div class="election">{replica(leadership, 0)} {lease(leadership)} {replica(leadership, 1)}</div>
            <div class="chips" data-control="faults">{MISHAPS.map(mishap)}</div>
            <For each=names key=|name| *name children=move |name| program(session, programs, name) />
        </div>
    }
    .into_any()
}

fn replica(leadership: Memo<Leadership>, seat: usize) -> AnyView {
    let replica = Memo::new(move |_| leadership.read().replicas[seat].clone());
    view! {
        <div class=move || format!("box replica {}", replica.read().tone.name()) data-role=move || replica.read().role>
            <div class="row">
                <code class="grow clip-start">{replica.read_untracked().pod.clone()}</code>
                {move || replica.with(|it| tag(it.tone, it.role))}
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
        lease.with(|it| format!("{}%", it.left_ms.saturating_mul(100) / it.duration_ms.max(1)))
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

fn program(session: Session, programs: Memo<Vec<Program>>, name: &'static str) -> AnyView {
    let loops = follow(move || {
        programs.read().iter().find(|it| it.name == name).map(|it| it.loops.clone())
    });
    let names = move || Vec::from_iter(loops.read().iter().map(|each| each.name.clone()));
    view! {
        <section class="program" role="group" aria-label=name>
            <h2 class="eyebrow">{name}</h2>
            <For each=names key=String::clone children=move |name| row(session, loops, name) />
        </section>
    }
    .into_any()
}

fn row(session: Session, loops: Memo<Vec<Loop>>, name: String) -> AnyView {
    let wanted = name.clone();
    let it = follow(move || loops.read().iter().find(|each| each.name == wanted).cloned());
    let Loop { title, watches, writes, .. } = it.get_untracked();
    let state = move || {
        it.with(|it| {
            let queued = (it.depth > 0).then(|| tag(Tone::Wait, &format!("{} queued", it.depth)));
            (queued, tag(it.tone, it.state))
        })
    };
    view! {
        <button class="loop" data-loop=name.clone() on:click=move |_| session.scope.look_into(Some(name.clone()))>
            <span class="row"><b class="grow clip">{title}</b> {state}</span>
            <small><i>"Watches "</i> {watches}</small>
            <small hidden=writes.is_empty()><i>"Writes "</i> {writes}</small>
        </button>
    }
    .into_any()
}
