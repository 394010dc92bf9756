//! Who sends a request. Models `user.Info` in k8s.io/apiserver, with the users that kubeadm makes.

use crate::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UserInfo {
    Anonymous,
    /// The person at the terminal.
    Admin,
    /// The API server, when it sends a request to itself.
    ApiServer,
    /// The controller manager itself. Most of its controllers use a ServiceAccount instead.
    ControllerManager,
    Scheduler,
    /// The kubelet of the node with this name.
    Node(Text),
    ServiceAccount {
        namespace: &'static str,
        name: Text,
    },
}

impl UserInfo {
    pub fn name(&self) -> String {
        match self {
            UserInfo::Anonymous => "system:anonymous".into(),
            UserInfo::Admin => "kubernetes-admin".into(),
            UserInfo::ApiServer => "system:apiserver".into(),
            UserInfo::ControllerManager => "system:kube-controller-manager".into(),
            UserInfo::Scheduler => "system:kube-scheduler".into(),
            UserInfo::Node(node) => format!("system:node:{node}"),
            UserInfo::ServiceAccount { namespace, name } => {
                format!("system:serviceaccount:{namespace}:{name}")
            }
        }
    }

    pub fn groups(&self) -> Vec<String> {
        let mut groups: Vec<String> = match self {
            UserInfo::Anonymous => return vec!["system:unauthenticated".into()],
            UserInfo::Admin => vec!["kubeadm:cluster-admins".into()],
            UserInfo::ApiServer => vec!["system:masters".into()],
            UserInfo::ControllerManager | UserInfo::Scheduler => Vec::new(),
            UserInfo::Node(_) => vec!["system:nodes".into()],
            UserInfo::ServiceAccount { namespace, .. } => {
                vec!["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}")]
            }
        };
        groups.push("system:authenticated".into());
        groups
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_service_account_is_named_and_grouped_by_its_namespace() {
        let user = UserInfo::ServiceAccount { namespace: "shop", name: "web".into() };
        assert_eq!(user.name(), "system:serviceaccount:shop:web");
        assert_eq!(
            user.groups(),
            ["system:serviceaccounts", "system:serviceaccounts:shop", "system:authenticated"]
        );
    }
}
