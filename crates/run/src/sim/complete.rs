//! Completes the arguments of `sim`, from the parameter names of its forms.

use setpoint_cluster::Cluster;

use super::FORMS;

pub(crate) fn complete(args: &[&str], cluster: &Cluster, namespace: &str) -> Vec<String> {
    let Some((name, given)) = args.split_first() else {
        return FORMS.iter().map(|form| form.name.into()).collect();
    };
    let forms = FORMS.iter().filter(|form| form.name == *name);
    let parameters = forms.filter_map(|form| form.parameters.get(given.len()));
    let choices =
        parameters.filter_map(|parameter| parameter.trim_matches(['[', ']']).split(' ').next());
    let candidates = |choice: &str| match cluster.kinds().resolve(choice) {
        _ if choice.starts_with("FILE") => Vec::new(),
        _ if choice.contains(char::is_lowercase) => vec![choice.to_owned()],
        _ if choice == "CONTROLLER" => {
            cluster.controllers().map(|controller| controller.config().name.to_string()).collect()
        }
        Some(kind) => {
            let namespace = if kind.namespaced { namespace } else { "" };
            cluster
                .stored()
                .in_namespace(&kind.name, namespace)
                .map(|object| object.name().into())
                .collect()
        }
        None => Vec::new(),
    };
    choices.flat_map(|choices| choices.split('|')).flat_map(candidates).collect()
}
