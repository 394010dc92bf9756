//! The text of the `help` command.

/// The advice on getting started comes last, because a short terminal shows only the end.
pub(crate) fn overview() -> String {
    let programs = setpoint_shell::builtin_names();
    let programs = Vec::from_iter(programs.chunks(12).map(|line| line.join(" "))).join("\n  ");
    format!(
        "\
The shell has quotes, NAME=value, $NAME, $(…), pipes, ; && ||, here-documents,
if, for, while, $((…)), redirection to files in memory, and these programs:
  {programs}
sleep SECONDS waits on the cluster's clock. mv and rm rename and remove files.
curl, wget, nc and nslookup call Services and pods, and say which pod answered.

This is a simulated Kubernetes 1.34 cluster. Change it with kubectl, or k for short:
  kubectl create deployment hello --image=nginx --replicas=2
  kubectl get pods -o wide
  kubectl help
`sim help` lists what kubectl cannot do: traffic, faults and explanations.
"
    )
}
