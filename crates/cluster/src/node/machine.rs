//! A node's machine: its name, addresses and capacity, and the Node object that describes it.

use setpoint_api::kinds::NODE;
use setpoint_api::typed::{
    ConditionStatus, Node, NodeAddress, NodeCondition, NodeManifest, NodeSpec, NodeStatus,
    NodeSystemInfo, ObjectMeta, ResourceList, Taint, TaintEffect, View,
};
use setpoint_api::{Object, Text, Time, Value, build, map};

use crate::conditions;

pub const KUBERNETES_VERSION: &str = "v1.34.3";
const CONTROL_PLANE_ROLE: &str = "node-role.kubernetes.io/control-plane";

struct ReportedCondition {
    condition_type: &'static str,
    status: ConditionStatus,
    reason: &'static str,
    message: &'static str,
}

/// No node is ever under pressure.
const CONDITIONS: [ReportedCondition; 4] = [
    ReportedCondition {
        condition_type: "MemoryPressure",
        status: ConditionStatus::False,
        reason: "KubeletHasSufficientMemory",
        message: "kubelet has sufficient memory available",
    },
    ReportedCondition {
        condition_type: "DiskPressure",
        status: ConditionStatus::False,
        reason: "KubeletHasNoDiskPressure",
        message: "kubelet has no disk pressure",
    },
    ReportedCondition {
        condition_type: "PIDPressure",
        status: ConditionStatus::False,
        reason: "KubeletHasSufficientPID",
        message: "kubelet has sufficient PID available",
    },
    ReportedCondition {
        condition_type: "Ready",
        status: ConditionStatus::True,
        reason: "KubeletReady",
        message: "kubelet is posting ready status",
    },
];

#[derive(Clone)]
pub struct Machine {
    pub name: Text,
    pub number: u8,
}

impl Machine {
    pub const CONTROL_PLANE: &str = "control-plane";
    pub(super) const CORES: i64 = 4;

    /// Number 0 is the control plane, and the rest are workers.
    pub fn numbered(number: u8) -> Machine {
        let name =
            if number == 0 { Machine::CONTROL_PLANE.into() } else { format!("node-{number}") };
        Machine { name: name.into(), number }
    }

    /// The number of the machine that would have this name.
    pub fn number_of(name: &str) -> Option<u8> {
        match name.strip_prefix("node-") {
            Some(number) if !number.starts_with(['0', '+']) => number.parse().ok(),
            _ => (name == Machine::CONTROL_PLANE).then_some(0),
        }
    }

    /// The number of the machine whose pod network would contain this address.
    pub fn number_hosting(ip: &str) -> Option<u8> {
        ip.strip_prefix("10.244.")?.split_once('.')?.0.parse().ok()
    }

    pub(super) fn capacity() -> ResourceList {
        let cores = Machine::CORES.to_string();
        ResourceList::from_value(map! { "cpu" => cores, "memory" => "8Gi", "pods" => "110" })
    }

    pub fn address(&self) -> String {
        format!("172.18.0.{}", u32::from(self.number) + 2)
    }

    pub fn pod_network(&self) -> String {
        format!("{}/24", self.pod_address(0))
    }

    pub fn pod_address(&self, host: u8) -> Text {
        format!("10.244.{}.{host}", self.number).into()
    }

    /// Returns the machine's Node, without a status.
    pub fn manifest(&self) -> Value {
        let name = &self.name;
        let mut labels = map! { "kubernetes.io/arch" => "amd64", "kubernetes.io/hostname" => name, "kubernetes.io/os" => "linux" };
        let mut spec =
            build!(NodeSpec { pod_cidr: self.pod_network(), pod_cidrs: [self.pod_network()] });
        if name == Machine::CONTROL_PLANE {
            labels.set(CONTROL_PLANE_ROLE, "");
            spec.set_taints([build!(Taint {
                key: CONTROL_PLANE_ROLE,
                effect: TaintEffect::NoSchedule,
            })]);
        }
        let metadata = build!(ObjectMeta { name, labels });
        build!(NodeManifest { api_version: "v1", kind: NODE, metadata, spec }).into()
    }

    /// Returns the Node status that the kubelet reports. Unchanged conditions of `node` keep their
    /// transition times.
    pub fn status(&self, node: Option<&Object>, now: Time) -> NodeStatus {
        let previous = node.map_or(NodeStatus::of(&Value::Null), |node| Node::of(node).status());
        let conditions =
            CONDITIONS.map(|ReportedCondition { condition_type, status, reason, message }| {
                let condition = build!(NodeCondition {
                    type_: condition_type,
                    status,
                    reason,
                    message,
                    last_heartbeat_time: now,
                });
                conditions::stamped(condition, previous.condition(condition_type), now)
            });
        let addresses = [
            build!(NodeAddress { type_: "InternalIP", address: self.address() }),
            build!(NodeAddress { type_: "Hostname", address: &self.name }),
        ];
        let node_info = build!(NodeSystemInfo {
            kubelet_version: KUBERNETES_VERSION,
            operating_system: "linux",
            architecture: "amd64",
        });
        build!(NodeStatus {
            capacity: Machine::capacity(),
            allocatable: Machine::capacity(),
            conditions,
            addresses,
            node_info,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_is_found_by_its_exact_name_and_by_the_addresses_of_its_pods() {
        for machine in (0..=u8::MAX).map(Machine::numbered) {
            assert_eq!(Machine::number_of(&machine.name), Some(machine.number));
            assert_eq!(Machine::number_hosting(&machine.pod_address(7)), Some(machine.number));
        }
        for name in ["node-0", "node-01", "node-+1", "node-256", "node-", "worker"] {
            assert_eq!(Machine::number_of(name), None, "{name}");
        }
    }
}
