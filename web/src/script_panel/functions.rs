//! A short reference of the functions that a script can call. docs/learners/own-controllers.md has
//! the full one.

use leptos::prelude::*;

const FUNCTIONS: [(&str, &str); 19] = [
    ("reconciles(KIND)  owns(KIND)  watches(KIND)", "At the top: what is cached, and wakes it."),
    ("get(request)  get(KIND, NAME)", "An object from the cache, or () if it has none."),
    ("list(KIND)  list(KIND, SELECTOR)", "Those in the request's namespace, from the cache."),
    ("owned(OWNER, KIND)", "Those that the owner controls, from the cache."),
    ("expectations_met()", "Whether the cache shows the pods that it created or deleted."),
    ("fetch(KIND, NAME)", "As get, but asks the API server."),
    ("create(OBJECT)  delete(OBJECT)", "Requests. A refusal is thrown, and leads to a retry."),
    ("update(OBJECT)  update_status(OBJECT)", "Refused if the object has changed meanwhile."),
    ("patch(OBJECT, CHANGES)", "A merge patch."),
    ("add_finalizer(OBJECT, NAME)  remove_finalizer(OBJECT, NAME)", "Updates, if there is need."),
    ("bind(POD, NODE_NAME)", "Assigns a pod, as the scheduler does."),
    ("object.with_owner(OWNER)", "A copy with a controller reference."),
    ("object.is_deleting()  .is_ready()", "Yes or no."),
    ("object.has_finalizer(NAME)  .is_owned_by(OWNER)", "Yes or no."),
    ("requeue_after(SECONDS)  now()", "Reconcile this again then; simulated seconds."),
    ("log(VALUE)  event(OBJECT, REASON, MESSAGE)", "A line in the log; an Event."),
    ("compare(DESIRED, COUNTED)", "Shows the two numbers under Inside the loop."),
    ("for n in 0..3 { }  pods.filter(|pod| …)  pods.len()", "The language is Rhai."),
    ("#{name: \"web\"}  [1, 2]  \"web-\" + n", "A map, a list, and joined text."),
];

pub fn functions() -> AnyView {
    let entry = |(call, meaning): (&'static str, &'static str)| {
        view! { <dt><code>{call}</code></dt> <dd><small>{meaning}</small></dd> }
    };
    view! { <dl class="functions">{FUNCTIONS.into_iter().map(entry).collect_view()}</dl> }
        .into_any()
}
