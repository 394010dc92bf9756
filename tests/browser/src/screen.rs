//! What the page shows at one instant, read from its `data-*` attributes.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The script that reads a [`Screen`]. It reads everything at once, so that the page cannot redraw
/// halfway.
pub(crate) const READ_SCREEN: &str = "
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
    /// The label selector of each fence, which is the outline drawn around the pods that it
    /// selects.
    pub fences: Vec<String>,
    pub pods: Vec<PodCard>,
    pub services: Vec<ServiceCard>,
    /// The target pod of each animated request. It is empty for a request that reaches no pod.
    pub requests_to: Vec<String>,
    pub terminal: Vec<TerminalEntry>,
    /// The error messages that a form or the guide shows.
    pub errors: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct PodCard {
    #[serde(rename = "pod")]
    pub name: String,
    pub state: String,
    pub ip: String,
    /// The name of the pod's owner, or empty if it has none.
    pub owner: String,
    pub fenced: bool,
}

#[derive(Debug, Deserialize)]
pub struct ServiceCard {
    #[serde(rename = "service")]
    pub name: String,
    pub endpoints: Vec<EndpointRow>,
    /// Requests answered since the traffic began.
    #[serde(default)]
    pub ok: u64,
    #[serde(default)]
    pub failed: u64,
}

#[derive(Debug, Deserialize)]
pub struct EndpointRow {
    #[serde(rename = "endpoint")]
    pub ip: String,
    #[serde(rename = "target")]
    pub pod: String,
    pub state: String,
}

/// A command in the terminal, with its output.
#[derive(Debug, Deserialize)]
pub struct TerminalEntry {
    pub text: String,
    pub origin: String,
    /// The exit status. It is empty while the command runs.
    #[serde(default)]
    pub exit: String,
}

impl Screen {
    /// Returns the counts of desired, counted, running and ready pods and of ready endpoints, as in
    /// "3 3 3 2 2".
    pub fn ladder(&self) -> String {
        ["desired", "counted", "running", "ready", "endpoints"]
            .map(|name| self.rung(name))
            .join(" ")
    }

    pub fn rung(&self, name: &str) -> &str {
        self.ladder.get(name).map_or("", String::as_str)
    }

    pub fn pod(&self, name: &str) -> Option<&PodCard> {
        self.pods.iter().find(|pod| pod.name == name)
    }

    /// The names of the ready pods, sorted.
    pub fn ready_pods(&self) -> Vec<&str> {
        sorted(self.pods.iter().filter(|pod| pod.state == "Ready").map(|pod| &pod.name))
    }

    #[track_caller]
    pub fn service(&self, name: &str) -> &ServiceCard {
        let found = self.services.iter().find(|service| service.name == name);
        found.unwrap_or_else(|| panic!("no Service {name} is drawn: {self:#?}"))
    }

    /// Whether the terminal shows a command that a click issued.
    pub fn shows_click(&self, command: &str) -> bool {
        self.terminal.iter().any(|entry| entry.origin == "click" && entry.text.contains(command))
    }
}

impl ServiceCard {
    /// The pods behind the ready endpoints, sorted.
    pub fn ready_pods(&self) -> Vec<&str> {
        sorted(
            self.endpoints
                .iter()
                .filter(|endpoint| endpoint.state == "ready")
                .map(|endpoint| &endpoint.pod),
        )
    }

    pub fn endpoint_of(&self, pod: &str) -> Option<&EndpointRow> {
        self.endpoints.iter().find(|endpoint| endpoint.pod == pod)
    }
}

fn sorted<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut names: Vec<&str> = names.map(String::as_str).collect();
    names.sort_unstable();
    names
}
