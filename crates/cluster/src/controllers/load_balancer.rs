//! Asks the cloud for a load balancer for each Service that wants one, and writes down its address.
//!
//! Models the service controller of the cloud-controller-manager, a process of its own, together
//! with a cloud that takes a few seconds.

use std::time::Duration;

use setpoint_api::kinds::SERVICE;
use setpoint_api::{Key, Object, OrdMap, Patch, Request, Text, Time, Value, list, map};

use super::finalizer;
use crate::apiserver::Event;
use crate::faults::Fault;
use crate::runtime::{Call, Controller, Halt, Handler, Process, Profile, Reconcile, Retries};
use crate::store::Change;

/// Keeps the Service until its balancer is gone, or the cloud would bill for it for ever.
pub const CLEANUP_FINALIZER: &str = "service.kubernetes.io/load-balancer-cleanup";
const OUTAGE: &str = "the cloud's API answered 503 Service Unavailable";
const PROVISIONING_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Default)]
pub struct LoadBalancerController {
    /// What exists in the cloud, so it outlasts a restart.
    balancers: OrdMap<Key, Balancer>,
}

#[derive(Clone)]
struct Balancer {
    ip: Text,
    ready_at: Time,
}

impl Controller for LoadBalancerController {
    fn profile(&self) -> Profile {
        let (first_delay, max_delay) = (Duration::from_secs(5), Duration::from_secs(300));
        Profile {
            event_source: "service-controller".into(),
            process: Process::CloudControllerManager,
            workers: 1,
            retries: Retries { first_delay, max_delay, ..Retries::USUAL },
            ..Profile::new("loadbalancer", "Load balancer controller", &[SERVICE])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let is_concerned = |it: &Object| wants_balancer(it) || it.has_finalizer(CLEANUP_FINALIZER);
        if change.states().any(is_concerned) {
            handler.enqueue(change.object().key());
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        match run.cache().get(key) {
            Some(service) if wants_balancer(service) => self.ensure(run, service),
            service => self.clean_up(run, key, service),
        }
    }
}

impl LoadBalancerController {
    fn ensure(&self, run: &mut Reconcile, service: &Object) -> Result<(), Halt> {
        run.observe("The Service's type is LoadBalancer");
        finalizer::add(run, service, CLEANUP_FINALIZER)?;
        let balancer = match self.balancers.get(service.key()) {
            Some(balancer) => balancer.clone(),
            None => self.order(run, service)?,
        };
        if run.now() < balancer.ready_at {
            run.compare("The cloud has no balancer ready for it");
            run.postpone("Wait for the cloud");
            run.requeue_after(balancer.ready_at - run.now());
            return Ok(());
        }
        let ingress = list![map! { "ip" => &balancer.ip, "ipMode" => "VIP" }];
        if service["status"]["loadBalancer"]["ingress"] == ingress {
            run.compare("The status already has the balancer's address");
            return Ok(());
        }
        run.compare(format_args!("The status lacks the balancer's address, `{}`", balancer.ip));
        run.require_unless_gone([set_ingress(service, ingress)])?;
        run.witness(
            service.key(),
            format_args!(
                "gave Service `{}` the external address `{}`",
                service.name(),
                balancer.ip
            ),
        );
        run.emit(Event::normal(service, "EnsuredLoadBalancer", "Ensured load balancer".into()));
        Ok(())
    }

    fn order(&self, run: &mut Reconcile, service: &Object) -> Result<Balancer, Halt> {
        run.emit(Event::normal(service, "EnsuringLoadBalancer", "Ensuring load balancer".into()));
        if run.suffers(Fault::CloudDown) {
            return Err(refused(run, service, "ensure", OUTAGE));
        }
        let mut addresses = (1..=254).map(|host| Text::from(format!("203.0.113.{host}")));
        let Some(ip) = addresses.find(|ip| self.balancers.values().all(|other| other.ip != *ip))
        else {
            return Err(refused(run, service, "ensure", "the cloud has no address left"));
        };
        let balancer = Balancer { ip, ready_at: run.now() + PROVISIONING_TIME };
        run.remember(|cloud: &mut Self| {
            cloud.balancers.insert(service.key().clone(), balancer.clone())
        });
        Ok(balancer)
    }

    fn clean_up(
        &self,
        run: &mut Reconcile,
        key: &Key,
        service: Option<&Object>,
    ) -> Result<(), Halt> {
        run.observe("The Service is going, or no longer wants a load balancer");
        if let Some(service) = service.filter(|_| run.suffers(Fault::CloudDown)) {
            return Err(refused(run, service, "delete", OUTAGE));
        }
        run.remember(|cloud: &mut Self| _ = cloud.balancers.remove(key));
        let Some(service) = service else { return Ok(()) };
        if self.balancers.contains_key(key) {
            run.decide("Delete the balancer in the cloud");
            run.emit(Event::normal(
                service,
                "DeletingLoadBalancer",
                "Deleting load balancer".into(),
            ));
            run.emit(Event::normal(service, "DeletedLoadBalancer", "Deleted load balancer".into()));
        }
        let has_address = !service["status"]["loadBalancer"]["ingress"].is_null();
        run.require_unless_gone(has_address.then(|| set_ingress(service, Value::Null)))?;
        finalizer::remove(run, service, CLEANUP_FINALIZER)
    }
}

fn refused(run: &mut Reconcile, service: &Object, verb: &str, why: &str) -> Halt {
    let error = format!("failed to {verb} load balancer: {why}");
    let message = format!("Error syncing load balancer: {error}");
    run.compare(format_args!("The cloud will not {verb} its balancer"));
    run.emit(Event::warning(service, "SyncLoadBalancerFailed", message));
    Halt::Failed(error)
}

/// A Service that names a class belongs to some other controller.
fn wants_balancer(service: &Object) -> bool {
    let spec = &service["spec"];
    spec["type"] == "LoadBalancer" && spec["loadBalancerClass"].is_null() && !service.is_deleting()
}

fn set_ingress(service: &Object, ingress: Value) -> Call {
    let patch = map! { "status" => map! { "loadBalancer" => map! { "ingress" => ingress } } };
    Request::PatchStatus(service.key().clone(), Patch::Merge(patch)).into()
}
