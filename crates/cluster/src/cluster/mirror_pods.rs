//! Serves a person's requests for the controller manager's mirror pods.

use setpoint_api::kinds::POD;
use setpoint_api::{ApiError, Object, Request, Response, StatusReason, WriteOptions};

use super::connection::ApiConnection;
use crate::manager::ManagerFault;

const MIRROR_POD_NOTICE: &str = "That pod only mirrors a static pod. Its kubelet has made it again, and \
    the process never stopped. `sim manager kill` kills the leader.";

impl ApiConnection<'_> {
    /// Inserts the mirror pods into a sorted list of objects.
    pub(super) fn add_mirrors(&self, kind: &str, namespace: Option<&str>, list: &mut Vec<Object>) {
        let pods = self.cluster.manager.replicas.iter().filter_map(|replica| replica.pod());
        for pod in pods
            .filter(|pod| kind == POD && namespace.is_none_or(|wanted| wanted == pod.namespace()))
        {
            let sort_key = (pod.namespace(), pod.name());
            let index = list.partition_point(|other| (other.namespace(), other.name()) < sort_key);
            list.insert(index, pod.clone());
        }
    }

    /// Handles a request for a mirror pod. Returns `None` if the request is for anything else.
    pub(super) fn handle_mirror_request(
        &mut self,
        request: &Request,
        options: WriteOptions,
    ) -> Option<Response> {
        let index = self.cluster.manager.replica_index_of(&request.key())?;
        let pod = self.cluster.manager.replicas[index].pod()?.clone();
        let name = pod.name();
        let mut notices = Vec::new();
        let reply = match request {
            Request::Get(_) => Ok(pod),
            Request::Delete(..) | Request::Evict(..) => {
                if !options.dry_run {
                    self.cluster.inject_manager_fault(ManagerFault::DeletePod(index), &self.cause);
                    notices.push(MIRROR_POD_NOTICE.into());
                }
                Ok(pod)
            }
            Request::Create(_) => Err(ApiError::new(
                StatusReason::AlreadyExists,
                format!("pods {name:?} already exists"),
            )),
            _ => Err(ApiError::forbidden(
                "pods",
                name,
                "changing a mirror pod is not simulated by Setpoint",
            )),
        };
        Some(Response { reply, warnings: Vec::new(), notices })
    }
}
