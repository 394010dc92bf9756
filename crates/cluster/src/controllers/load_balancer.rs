//! The service controller provisions a cloud load balancer for each LoadBalancer Service, and
//! writes its address to the status.
//!
//! Models the service controller of cloud-controller-manager, which is a separate process, and a
//! cloud provider that takes a few seconds to respond.

use std::time::Duration;

use setpoint_api::kinds::SERVICE;
use setpoint_api::store::Change;
use setpoint_api::typed::{List, LoadBalancerIngress, Service, ServiceManifest, ServiceType};
use setpoint_api::{Key, Object, OrdMap, Patch, Request, Text, Time, build};

use super::finalizer;
use crate::event_recorder::Event;
use crate::faults::Fault;
use crate::runtime::{
    ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Process, Reconcile, RetryPolicy,
};

/// Keeps the Service until its load balancer is deleted, so that the cloud resource is not leaked.
pub const BALANCER_FINALIZER: &str = "service.kubernetes.io/load-balancer-cleanup";
const OUTAGE_MESSAGE: &str = "the cloud's API answered 503 Service Unavailable";
const PROVISIONING_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Default)]
pub struct LoadBalancerController {
    /// The load balancers that exist in the cloud. They survive a restart of the controller.
    balancers: OrdMap<Key, CloudLoadBalancer>,
}

#[derive(Clone)]
struct CloudLoadBalancer {
    ip: Text,
    ready_at: Time,
}

impl Controller for LoadBalancerController {
    fn config(&self) -> ControllerConfig {
        let first_delay = Duration::from_secs(5);
        let max_delay = Duration::from_secs(300);
        ControllerConfig {
            event_source: "service-controller".into(),
            process: Process::CloudControllerManager,
            workers: 1,
            retry_policy: RetryPolicy {
                base_delay: first_delay,
                max_delay,
                ..RetryPolicy::DEFAULT
            },
            ..ControllerConfig::new("loadbalancer", "Load balancer controller", &[SERVICE])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let is_concerned =
            |service: &Object| wants_balancer(service) || service.has_finalizer(BALANCER_FINALIZER);
        if change.states().any(is_concerned) {
            handler.enqueue(change.object().key());
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        match reconcile.cache().get(key).map(Service::of) {
            Some(service) if wants_balancer(service) => self.ensure(reconcile, service),
            service => self.clean_up(reconcile, key, service),
        }
    }
}

impl LoadBalancerController {
    fn ensure(&self, reconcile: &mut Reconcile, service: &Service) -> Result<(), Halt> {
        reconcile.observe("The Service's type is LoadBalancer");
        finalizer::add(reconcile, service, BALANCER_FINALIZER)?;
        let balancer = match self.balancers.get(service.key()) {
            Some(balancer) => balancer.clone(),
            None => self.provision(reconcile, service)?,
        };
        if reconcile.now() < balancer.ready_at {
            reconcile.compare("The cloud has no balancer ready for it");
            reconcile.postpone("Wait for the cloud");
            reconcile.requeue_after(balancer.ready_at - reconcile.now());
            return Ok(());
        }
        let ingress =
            List::from_iter([build!(LoadBalancerIngress { ip: &balancer.ip, ip_mode: "VIP" })]);
        if *service.status().load_balancer().ingress() == ingress {
            reconcile.compare("The status already has the balancer's address");
            return Ok(());
        }
        reconcile
            .compare(format_args!("The status lacks the balancer's address, `{}`", balancer.ip));
        reconcile.require_unless_gone([set_ingress(service, ingress)])?;
        reconcile.record_note(
            service.key(),
            format_args!(
                "gave Service `{}` the external address `{}`",
                service.name(),
                balancer.ip
            ),
        );
        reconcile.emit(Event::normal(
            service,
            "EnsuredLoadBalancer",
            "Ensured load balancer".into(),
        ));
        Ok(())
    }

    fn provision(
        &self,
        reconcile: &mut Reconcile,
        service: &Service,
    ) -> Result<CloudLoadBalancer, Halt> {
        reconcile.emit(Event::normal(
            service,
            "EnsuringLoadBalancer",
            "Ensuring load balancer".into(),
        ));
        if reconcile.has_fault(Fault::CloudDown) {
            return Err(sync_failed(reconcile, service, "ensure", OUTAGE_MESSAGE));
        }
        let mut addresses = (1..=254).map(|host| Text::from(format!("203.0.113.{host}")));
        let Some(ip) = addresses.find(|ip| self.balancers.values().all(|other| other.ip != *ip))
        else {
            return Err(sync_failed(reconcile, service, "ensure", "the cloud has no address left"));
        };
        let balancer = CloudLoadBalancer { ip, ready_at: reconcile.now() + PROVISIONING_TIME };
        reconcile.update_state(|cloud: &mut Self| {
            cloud.balancers.insert(service.key().clone(), balancer.clone())
        });
        Ok(balancer)
    }

    fn clean_up(
        &self,
        reconcile: &mut Reconcile,
        key: &Key,
        service: Option<&Service>,
    ) -> Result<(), Halt> {
        reconcile.observe("The Service is going, or no longer wants a load balancer");
        if let Some(service) = service.filter(|_| reconcile.has_fault(Fault::CloudDown)) {
            return Err(sync_failed(reconcile, service, "delete", OUTAGE_MESSAGE));
        }
        reconcile.update_state(|cloud: &mut Self| _ = cloud.balancers.remove(key));
        let Some(service) = service else { return Ok(()) };
        if self.balancers.contains_key(key) {
            reconcile.decide("Delete the balancer in the cloud");
            reconcile.emit(Event::normal(
                service,
                "DeletingLoadBalancer",
                "Deleting load balancer".into(),
            ));
            reconcile.emit(Event::normal(
                service,
                "DeletedLoadBalancer",
                "Deleted load balancer".into(),
            ));
        }
        let has_address = !service.status().load_balancer().ingress().is_empty();
        reconcile
            .require_unless_gone(has_address.then(|| set_ingress(service, List::default())))?;
        finalizer::remove(reconcile, service, BALANCER_FINALIZER)
    }
}

fn sync_failed(reconcile: &mut Reconcile, service: &Service, verb: &str, why: &str) -> Halt {
    let error = format!("failed to {verb} load balancer: {why}");
    let message = format!("Error syncing load balancer: {error}");
    reconcile.compare(format_args!("The cloud will not {verb} its balancer"));
    reconcile.emit(Event::warning(service, "SyncLoadBalancerFailed", message));
    Halt::Failed(error)
}

/// A Service with a `loadBalancerClass` belongs to another controller.
fn wants_balancer(service: &Object) -> bool {
    let spec = Service::of(service).spec();
    spec.type_() == ServiceType::LoadBalancer
        && spec.load_balancer_class().is_none()
        && !service.is_deleting()
}

fn set_ingress(service: &Object, ingress: List<LoadBalancerIngress>) -> ApiCall {
    let mut patch = ServiceManifest::default();
    // A setter would leave out an absent list, but the patch needs its null to remove the address.
    *patch.status_mut().load_balancer_mut().ingress_mut() = ingress;
    Request::patch_status(service.key().clone(), Patch::Merge(patch.into())).into()
}
