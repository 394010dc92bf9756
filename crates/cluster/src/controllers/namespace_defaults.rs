//! Two small controllers that each keep one object in every namespace: the `default`
//! ServiceAccount, and the ConfigMap with the cluster's root certificate.
//!
//! Models pkg/controller/serviceaccount and pkg/controller/certificates/rootcacertpublisher.

use setpoint_api::kinds::{CONFIG_MAP, NAMESPACE, SERVICE_ACCOUNT};
use setpoint_api::store::Change;
use setpoint_api::typed::{ConfigMap, ConfigMapManifest, ObjectMeta, PartialObjectMetadata};
use setpoint_api::{Key, Request, StatusReason, Value, build, map, token};

use crate::runtime::{Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use crate::words::named;

const DESCRIPTION: &str = "Contains a CA bundle that can be used to verify the kube-apiserver when \
    using internal endpoints such as the internal service IP or kubernetes.default.svc. No other \
    usage is guaranteed across distributions of Kubernetes clusters.";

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
        let mut metadata = build!(ObjectMeta { namespace, name: self.name });
        if self.kind != CONFIG_MAP {
            return build!(PartialObjectMetadata { api_version: "v1", kind: self.kind, metadata })
                .into();
        }
        metadata.annotations_mut().set("kubernetes.io/description", DESCRIPTION);
        let data = map! { "ca.crt" => token::ROOT_CERTIFICATE };
        build!(ConfigMapManifest { api_version: "v1", kind: CONFIG_MAP, metadata, data }).into()
    }
}

impl Controller for NamespaceDefault {
    fn config(&self) -> ControllerConfig {
        ControllerConfig {
            workers: 1,
            ..ControllerConfig::new(self.controller, self.title, &[NAMESPACE, self.kind])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        if object.kind() == NAMESPACE {
            handler.enqueue(object.key());
        } else if object.name() == self.name && change.before().is_some() {
            handler.enqueue(&Key::new(NAMESPACE, "", object.namespace()));
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        if reconcile.cache().get(key).is_none_or(|namespace| namespace.is_deleting()) {
            reconcile.observe("The namespace is gone, or going");
            return Ok(());
        }
        let wanted = self.manifest(&key.name);
        let wanted_key = Key::of(&wanted);
        let existing = reconcile.cache().get(&wanted_key);
        reconcile.observe(format_args!("Every namespace needs the {}", named(&wanted_key)));
        reconcile.compare_counts(1, existing.is_some().into());
        // A ServiceAccount has no data, so any that exists is right.
        let data = ConfigMapManifest::of(&wanted).data();
        let request = match existing.map(ConfigMap::of) {
            None => Request::create(wanted),
            Some(existing) if existing.data() == data => return Ok(()),
            Some(existing) => {
                let mut restored = existing.to_manifest();
                restored.set_data(data);
                Request::update(restored.into())
            }
        };
        match reconcile.send(request)? {
            Err(error) if error.is_namespace_terminating() => Ok(()),
            Err(error) if error.reason != StatusReason::AlreadyExists => Err(error.clone().into()),
            _ => Ok(()),
        }
    }
}
