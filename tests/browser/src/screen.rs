//! What the page shows at one instant, read from its `data-*` attributes.

use std::collections::BTreeMap;

use serde::Deserialize;

/// One script reads everything, so that no frame is drawn between two readings.
pub(crate) const READ: &str = "
    const all = (scope, selector, more = () => {}) => [...scope.querySelectorAll(selector)]
        .map(node => ({ ...node.dataset, text: node.innerText, ...more(node) }));
    const numbers = data => Object.fromEntries(Object.entries(data ?? {}).map(([k, v]) => [k, +v]));
    return {
        clock_ms: +root.querySelector('[data-clock]').dataset.clock,
        ladder: Object.fromEntries(all(root, '[data-ladder]').map(rung => [rung.ladder, rung.value])),
        workloads: all(root, '[data-workload]').map(card => card.workload),
        fences: all(root, '[data-fence]').map(fence => fence.fence),
        pods: all(root, '[data-pod]', pod => ({ fenced: pod.dataset.fenced == 'true' })),
        services: all(root, '[data-service]', service => ({
            endpoints: all(service, '[data-endpoint]'),
            ...numbers(service.querySelector('[data-traffic]')?.dataset),
        })),
        requests_to: all(root, '[data-request]').map(request => request.request),
        terminal: all(root, '[data-entry]'),
        errors: all(root, '[role=alert], [data-message=bad]').map(error => error.text),
    };";

#[derive(Debug, Deserialize)]
pub struct Screen {
    pub clock_ms: u64,
    ladder: BTreeMap<String, String>,
    pub workloads: Vec<String>,
    /// The selector of each fence.
    pub fences: Vec<String>,
    pub pods: Vec<Pod>,
    pub services: Vec<Service>,
    /// The pod that each moving request is bound for; empty for one that reaches none.
    pub requests_to: Vec<String>,
    pub terminal: Vec<Entry>,
    /// What a form or the guide says of a refused action.
    pub errors: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Pod {
    #[serde(rename = "pod")]
    pub name: String,
    pub state: String,
    pub ip: String,
    /// Empty if it has none.
    pub owner: String,
    pub fenced: bool,
}

#[derive(Debug, Deserialize)]
pub struct Service {
    #[serde(rename = "service")]
    pub name: String,
    pub endpoints: Vec<Endpoint>,
    /// Requests answered since the traffic began.
    #[serde(default)]
    pub ok: u64,
    #[serde(default)]
    pub failed: u64,
}

#[derive(Debug, Deserialize)]
pub struct Endpoint {
    #[serde(rename = "endpoint")]
    pub ip: String,
    #[serde(rename = "target")]
    pub pod: String,
    pub state: String,
}

/// A command in the terminal, with its output.
#[derive(Debug, Deserialize)]
pub struct Entry {
    pub text: String,
    pub origin: String,
    /// Absent or empty while it runs.
    #[serde(default)]
    pub exit: String,
}

impl Screen {
    /// The rungs desired, counted, running, ready and ready endpoints, as in "3 3 3 2 2".
    pub fn ladder(&self) -> String {
        ["desired", "counted", "running", "ready", "endpoints"]
            .map(|name| self.rung(name))
            .join(" ")
    }

    pub fn rung(&self, name: &str) -> &str {
        self.ladder.get(name).map_or("", String::as_str)
    }

    pub fn pod(&self, name: &str) -> Option<&Pod> {
        self.pods.iter().find(|pod| pod.name == name)
    }

    /// The names of the ready pods, sorted.
    pub fn ready_pods(&self) -> Vec<&str> {
        sorted(self.pods.iter().filter(|pod| pod.state == "Ready").map(|pod| &pod.name))
    }

    #[track_caller]
    pub fn service(&self, name: &str) -> &Service {
        let found = self.services.iter().find(|service| service.name == name);
        found.unwrap_or_else(|| panic!("no Service {name} is drawn: {self:#?}"))
    }

    /// Whether the terminal shows a command that a click issued.
    pub fn shows_click(&self, command: &str) -> bool {
        self.terminal.iter().any(|entry| entry.origin == "click" && entry.text.contains(command))
    }
}

impl Service {
    /// The pods behind the ready endpoints, sorted.
    pub fn ready_pods(&self) -> Vec<&str> {
        sorted(self.endpoints.iter().filter(|end| end.state == "ready").map(|end| &end.pod))
    }

    pub fn endpoint_of(&self, pod: &str) -> Option<&Endpoint> {
        self.endpoints.iter().find(|endpoint| endpoint.pod == pod)
    }
}

fn sorted<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut names: Vec<&str> = names.map(String::as_str).collect();
    names.sort_unstable();
    names
}
