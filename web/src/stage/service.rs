//! A Service's card: its clients, its selector, its endpoints, and how requests fare.

use leptos::prelude::*;
use setpoint::why::Question;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_insight::facts::services::EndpointState;
use setpoint_viewmodel::commands;
use setpoint_viewmodel::view::{EndpointView, ServiceView};

use super::Stage;
use super::panel::fault_badges;
use super::shape::em;
use crate::buttons::{card_title, inspect_button, select_card, why_button};
use crate::dialogs::{Dialog, Dialogs};
use crate::session::Session;
use crate::signals::follow;
use crate::text::{label_chips, prose};

const RATES: [u32; 5] = [0, 1, 5, 20, 100];
const MAX_ROWS: usize = 8;

#[component]
pub fn ServiceCard(stage: Stage, id: String) -> impl IntoView {
    let session = stage.ui.session;
    let placement = stage.placement(id.clone());
    let id = StoredValue::new(id);
    let service = follow(move || session.snapshot.view.read().service(&id.read_value()).cloned());
    let name = service.read_untracked().name.clone();
    let card = NodeRef::new();
    stage.measurer.watch(card);

    // The Service's view changes with every request. These parts seldom do, so each has a memo.
    let selector = Memo::new(move |_| service.read().selector.clone());
    let external = Memo::new(move |_| service.read().external_address.clone());
    let note = Memo::new(move |_| service.read().note.clone());
    let failure = Memo::new(move |_| service.read().traffic.failure.clone());
    let endpoints = Memo::new(move |_| {
        service.read().endpoints.iter().take(MAX_ROWS).cloned().collect::<Vec<_>>()
    });
    let in_all = move || {
        let service = service.read();
        let is_cut = service.endpoints.len() > MAX_ROWS;
        is_cut.then(|| view! { <small>{format!("In all: {}", service.endpoint_totals)}</small> })
    };
    let namespace = service.read_untracked().namespace.clone();
    let subject = StoredValue::new(InspectTarget::new("Service", &namespace, &name));
    let is_selected = Memo::new(move |_| session.is_selected(&subject.read_value()));
    let why = why_button(
        session.selection,
        &format!("Service {name}"),
        Question::object("Service", &namespace, &name),
    );
    let question = Question::FailedRequest { namespace, service: name.clone() };
    let why_failed =
        why_button(session.selection, &format!("Failed request to Service {name}"), question);
    let tally = move || {
        let traffic = &service.read().traffic;
        format!("{} answered · {} failed", traffic.ok, traffic.failed)
    };

    view! {
        <div
            class="placed service"
            class:is-deleted=move || service.read().is_deleted
            role="group"
            aria-label=format!("Service {name}")
            data-id=id.get_value()
            data-card=id.get_value()
            data-service=name.clone()
            node_ref=card
            style:translate=move || placement.read().rect.translate()
            style:width=move || em(placement.read().rect.width)
            on:pointerenter=move |_| stage.enter(&id.read_value())
            on:pointerleave=move |_| stage.leave()
            on:click=move |event| select_card(session, &event, subject.get_value())
        >
            <Clients session service />
            <div class="box" class:is-selected=move || is_selected.get()>
                <div class="row">
                    <p class="eyebrow grow">"Service"</p>
                    <span class="mono address clip">{move || service.read().address.clone()}</span>
                    {inspect_button(stage.ui.dialogs, subject.get_value())}
                </div>
                <div class="row">
                    <h2 class="grow clip" title=name.clone()>{card_title(stage.ui, subject.get_value())}</h2>
                    {move || (!session.has_inspector()).then(|| selector_button(stage.ui.dialogs, service))}
                </div>
                {move || external.get().map(|address| view! { <small data-external="">"External address " <code>{address}</code></small> })}
                <div class="chips">{move || label_chips(&selector.read())}</div>
                <div class="row verdict"><h3 class="eyebrow">"Endpoints"</h3> {why}</div>
                <ul hidden=move || endpoints.read().is_empty()>
                    {move || endpoints.read().iter().map(endpoint).collect_view()}
                </ul>
                {in_all}
                {fault_badges(Memo::new(move |_| session.snapshot.view.read().faults_on_services()))}
                {move || note.get().map(|note| view! { <small>{prose(&note)}</small> })}
                <div class="row tally" hidden=move || service.with(|service| service.traffic.ok + service.traffic.failed == 0)>
                    <small class="grow">{tally}</small>
                    <span hidden=move || service.read().traffic.failed == 0>{why_failed}</span>
                </div>
                {move || failure.get().map(|reason| view! {
                    <p class="row failure bad" data-failure=""><span class="mark"></span> <span>{prose(&reason)}</span></p>
                })}
            </div>
        </div>
    }
    .into_any()
}

pub fn selector_button(dialogs: Dialogs, service: Memo<ServiceView>) -> AnyView {
    view! {
        <button
            class="small"
            data-control="selector"
            hidden=move || service.read().is_deleted
            aria-label=format!("Edit selector of Service {}", service.read_untracked().name)
            on:click=move |_| dialogs.open(Dialog::Selector(service.get_untracked().into()))
        >
            "Edit selector"
        </button>
    }
    .into_any()
}

pub fn rate_choice(session: Session, service: Memo<ServiceView>) -> AnyView {
    let rate = Memo::new(move |_| service.read().traffic.per_second);
    let options = move || {
        let rate = rate.get();
        // A rate that was set by a command may not be one of `RATES`.
        let below = RATES.into_iter().filter(|choice| *choice < rate);
        let above = RATES.into_iter().filter(|choice| *choice > rate);
        let option = |choice: u32| {
            let text = if choice == 0 { "off".into() } else { format!("{choice} req/s") };
            view! { <option value=choice.to_string() prop:selected=choice == rate>{text}</option> }
        };
        below.chain([rate]).chain(above).map(option).collect_view()
    };
    let choose = move |event| {
        let field = event_target::<web_sys::HtmlSelectElement>(&event);
        if let Ok(chosen) = field.value().parse() {
            session.click_or_report(&commands::set_traffic(&service.get_untracked(), chosen));
        }
        // If the command failed, the control must go back to the actual rate.
        field.set_value(&rate.get_untracked().to_string());
    };
    view! {
        <select data-control="traffic" aria-label=format!("Clients of Service {}", service.read_untracked().name) on:change=choose>
            {options}
        </select>
    }
    .into_any()
}

#[component]
fn Clients(session: Session, service: Memo<ServiceView>) -> impl IntoView {
    let rate = Memo::new(move |_| service.read().traffic.per_second);
    let has_choice =
        Memo::new(move |_| session.visibility.offers("traffic") && !session.has_inspector());
    view! {
        <div
            class="row clients"
            class:is-off=move || rate.get() == 0
            data-traffic=""
            data-rate=move || rate.get().to_string()
            data-ok=move || service.read().traffic.ok.to_string()
            data-failed=move || service.read().traffic.failed.to_string()
        >
            <span>"Clients ·"</span>
            <span class="rate" hidden=move || has_choice.get()>{move || format!("{} req/s", rate.get())}</span>
            {move || has_choice.get().then(|| rate_choice(session, service))}
        </div>
    }
    .into_any()
}

fn endpoint(endpoint: &EndpointView) -> impl IntoView + use<> {
    let (class, state, word) = match endpoint.state {
        EndpointState::Ready => ("row endpoint good", "ready", "ready"),
        EndpointState::NotReady => ("row endpoint wait", "not-ready", "not ready"),
        EndpointState::Terminating => ("row endpoint idle", "terminating", "terminating"),
    };
    view! {
        <li
            class=class
            title=endpoint.pod_name.clone()
            data-endpoint=endpoint.ip.clone()
            data-state=state
            data-target=endpoint.pod_name.clone()
        >
            <span class="mark"></span>
            <span class="mono">{endpoint.ip.clone()}</span>
            <small class="grow">{word}</small>
        </li>
    }
}
