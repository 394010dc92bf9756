//! For one Service: what its slices should say of each pod, beside what they do say.

use setpoint_api::{ListDiff, Object, OrdMap, Text, Value, list, map, pod};

use super::packing::{Amendments, Entry, pod_of};
use super::roster::Listing;
use super::{address_of, ports_of};

#[derive(Clone, Default)]
pub struct Ledger {
    /// By the pod's name.
    accounts: OrdMap<Text, Account>,
    /// The pods whose accounts do not balance.
    wrong: OrdMap<Text, ()>,
}

#[derive(Clone, Default)]
struct Account {
    wanted: Option<Entry>,
    /// With the name of the slice. More than one is a mistake, too.
    listed: Vec<(Text, Entry)>,
}

impl Ledger {
    /// Takes a slice's old and new state, each only if the slice then was the Service's own.
    pub fn on_slice_change(&mut self, old: Option<&Object>, new: Option<&Object>) {
        let entry = |slice: &Object, endpoint: &Value| {
            let entry = Entry { ports: slice["ports"].clone(), endpoint: endpoint.clone() };
            (slice.key().name.clone(), entry)
        };
        let [gone, fresh] = endpoints_changed(old, new);
        for (slice, endpoint) in gone {
            let gone = entry(slice, endpoint);
            self.amend(pod_of(endpoint), &mut |Account { listed, .. }| {
                listed.iter().position(|it| *it == gone).map(|at| listed.remove(at));
            });
        }
        for (slice, endpoint) in fresh {
            self.amend(pod_of(endpoint), &mut |it| it.listed.push(entry(slice, endpoint)));
        }
    }

    pub fn amendments(&self) -> Amendments {
        let mut amendments = Amendments::default();
        for pod in self.wrong.keys() {
            let Some(Account { wanted, listed }) = self.accounts.get(pod) else { continue };
            amendments.pods.push((pod.clone(), wanted.clone()));
            amendments.slices.extend(listed.iter().map(|(slice, _)| slice.clone()));
        }
        amendments
    }

    fn amend(&mut self, pod: Text, edit: &mut dyn FnMut(&mut Account)) {
        let mut account = self.accounts.get(&pod).cloned().unwrap_or_default();
        edit(&mut account);
        account.listed.shrink_to_fit();
        if account.wanted.iter().eq(account.listed.iter().map(|(_, entry)| entry)) {
            self.wrong.remove(&pod);
        } else {
            self.wrong.insert(pod.clone(), ());
        }
        if account.wanted.is_none() && account.listed.is_empty() {
            self.accounts.remove(&pod);
        } else {
            self.accounts.insert(pod, account);
        }
    }
}

impl Listing for Ledger {
    fn add(&mut self, service: &Object, pod: &Object) {
        let entry =
            Entry { ports: slice_ports(service, pod).common(), endpoint: endpoint(service, pod) };
        self.amend(pod.key().name.clone(), &mut |account| account.wanted = Some(entry.clone()));
    }

    fn remove(&mut self, _: &Object, pod: &Object) {
        self.amend(pod.key().name.clone(), &mut |account| account.wanted = None);
    }
}

/// The endpoints that a write took out of a slice and those that it put in, each with that state
/// of the slice. New ports change them all.
pub fn endpoints_changed<'a>(
    old: Option<&'a Object>,
    new: Option<&'a Object>,
) -> [Vec<(&'a Object, &'a Value)>; 2] {
    let diff = old.zip(new).filter(|(old, new)| old["ports"] == new["ports"]);
    let diff = diff.map(|(old, new)| ListDiff::between(&old["endpoints"], &new["endpoints"]));
    let (gone, fresh) = diff.map(|diff| (diff.gone, diff.fresh)).unzip();
    [(old, gone), (new, fresh)].map(|(slice, positions)| {
        let Some(slice) = slice else { return Vec::new() };
        let endpoints = &slice["endpoints"];
        let positions = positions.unwrap_or_else(|| (0..endpoints.items().len()).collect());
        positions.into_iter().map(|at| (slice, &endpoints[at])).collect()
    })
}

fn slice_ports(service: &Object, pod: &Object) -> Value {
    let with_name = |port: Value| {
        let name = port["name"].text();
        port.with("name", name)
    };
    ports_of(service, pod).into_iter().map(with_name).collect()
}

fn endpoint(service: &Object, pod: &Object) -> Value {
    let (serving, terminating) = (pod::is_ready(pod), pod.is_deleting());
    let ready = (serving && !terminating) || service["spec"]["publishNotReadyAddresses"].is_true();
    address_of(service, pod).with("addresses", list![pod::ip(pod)]).with(
        "conditions",
        map! { "ready" => ready, "serving" => serving, "terminating" => terminating }.common(),
    )
}
