//! A person's requests about the manager's own pods.

use setpoint_api::kinds::POD;
use setpoint_api::{ApiError, Object, Reason, Request, Response, WriteOptions};

use super::connection::Connection;
use crate::manager::Mishap;

const ONLY_A_MIRROR: &str = "That pod only mirrors a static pod. Its kubelet has made it again, and \
    the process never stopped. `sim manager kill` kills the leader.";

impl Connection<'_> {
    /// Puts the manager's pods in their place in a listing.
    pub(super) fn add_mirrors(&self, kind: &str, namespace: Option<&str>, list: &mut Vec<Object>) {
        let pods = self.cluster.manager.replicas.iter().filter_map(|replica| replica.pod());
        for pod in
            pods.filter(|pod| kind == POD && namespace.is_none_or(|it| it == pod.namespace()))
        {
            let address = (pod.namespace(), pod.name());
            let place = list.partition_point(|other| (other.namespace(), other.name()) < address);
            list.insert(place, pod.clone());
        }
    }

    /// `None` if the request is about anything else.
    pub(super) fn ask_mirror(
        &mut self,
        request: &Request,
        options: WriteOptions,
    ) -> Option<Response> {
        let seat = self.cluster.manager.seat_of(&request.key())?;
        let pod = self.cluster.manager.replicas[seat].pod()?.clone();
        let (name, mut notices) = (pod.name(), Vec::new());
        let reply = match request {
            Request::Get(_) => Ok(pod),
            Request::Delete(..) | Request::Evict(..) => {
                if !options.dry_run {
                    self.cluster.afflict(Mishap::DeletePod(seat), &self.cause);
                    notices.push(ONLY_A_MIRROR.into());
                }
                Ok(pod)
            }
            Request::Create(_) => {
                Err(ApiError::new(Reason::AlreadyExists, format!("pods {name:?} already exists")))
            }
            _ => Err(ApiError::forbidden(
                "pods",
                name,
                "changing a mirror pod is not simulated by Setpoint",
            )),
        };
        Some(Response { reply, warnings: Vec::new(), notices })
    }
}
