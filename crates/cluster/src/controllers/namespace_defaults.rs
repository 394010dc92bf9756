//! Two small controllers that each keep one object in every namespace: the `default`
//! ServiceAccount, and the ConfigMap with the cluster's root certificate.
//!
//! Models pkg/controller/serviceaccount and pkg/controller/certificates/rootcacertpublisher.

use setpoint_api::kinds::{CONFIG_MAP, NAMESPACE, SERVICE_ACCOUNT};
use setpoint_api::{Key, Reason, Request, Value, map};

use crate::runtime::{Controller, Halt, Handler, Profile, Reconcile};
use crate::store::Change;
use crate::words::named;

const CERTIFICATE: &str =
    "-----BEGIN CERTIFICATE-----\nsimulated: this is no certificate\n-----END CERTIFICATE-----\n";

#[derive(Clone)]
pub struct NamespaceDefault {
    controller: &'static str,
    title: &'static str,
    kind: &'static str,
    name: &'static str,
}

impl NamespaceDefault {
    pub const SERVICE_ACCOUNT: Self = Self {
        controller: "serviceaccount",
        title: "ServiceAccount controller",
        kind: SERVICE_ACCOUNT,
        name: "default",
    };
    pub const ROOT_CERTIFICATE: Self = Self {
        controller: "rootca",
        title: "Root certificate publisher",
        kind: CONFIG_MAP,
        name: "kube-root-ca.crt",
    };

    pub fn manifest(&self, namespace: &str) -> Value {
        let metadata = map! { "namespace" => namespace, "name" => self.name };
        let data = (self.kind == CONFIG_MAP).then(|| map! { "ca.crt" => CERTIFICATE });
        map! { "apiVersion" => "v1", "kind" => self.kind, "metadata" => metadata }
            .with("data", data)
    }
}

impl Controller for NamespaceDefault {
    fn profile(&self) -> Profile {
        Profile { workers: 1, ..Profile::new(self.controller, self.title, &[NAMESPACE, self.kind]) }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let object = change.object();
        if object.kind() == NAMESPACE {
            handler.enqueue(object.key());
        } else if object.name() == self.name && change.before().is_some() {
            handler.enqueue(&Key::new(NAMESPACE, "", object.namespace()));
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        if run.cache().get(key).is_none_or(|namespace| namespace.is_deleting()) {
            run.observe("The namespace is gone, or going");
            return Ok(());
        }
        let wanted = self.manifest(&key.name);
        let wanted_key = Key::of(&wanted);
        let existing = run.cache().get(&wanted_key);
        run.observe(format_args!("Every namespace needs the {}", named(&wanted_key)));
        run.compare_counts(1, existing.is_some().into());
        let request = match existing {
            None => Request::Create(wanted),
            Some(existing) if existing["data"] == wanted["data"] => return Ok(()),
            Some(existing) => Request::Update(existing.to_value().with("data", &wanted["data"])),
        };
        match run.send(request)? {
            Err(error) if error.reason != Reason::AlreadyExists => Err(error.clone().into()),
            _ => Ok(()),
        }
    }
}
