//! `help`

use crate::sim;

pub(crate) fn overview() -> String {
    format!(
        "\
This is a simulated Kubernetes 1.34 cluster. Change it with kubectl, or k for short:
  kubectl create deployment hello --image=nginx --replicas=2
  kubectl get pods -o wide
  kubectl help

sim does what kubectl cannot:
{}
curl, wget, nc and nslookup call Services and pods, and say which pod answered.

The shell has quotes, NAME=value, $NAME, $(…), pipes, ; && ||, here-documents,
if, for, while, $((…)), redirection to files in memory, and these programs:
  {}
sleep SECONDS waits on the cluster's clock.
",
        sim::usage_table(),
        setpoint_script::builtin_names().join(" "),
    )
}
