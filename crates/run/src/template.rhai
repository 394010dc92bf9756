// Keeps each ReplicaSet's pods at spec.replicas. `sim stop replicaset` leaves that job to it.
reconciles("ReplicaSet");
owns("Pod");

fn reconcile(request) {
    let set = get(request);
    if set == () || set.is_deleting() || !expectations_met() {
        return;
    }
    let pods = owned(set, "Pod").filter(|pod| !pod.is_deleting());
    compare(set.spec.replicas, pods.len());
    for missing in pods.len()..set.spec.replicas {
        let pod = set.spec.template;
        pod.kind = "Pod";
        pod.metadata.generateName = set.metadata.name + "-";
        create(pod.with_owner(set));
    }
    for pod in pods.extract(set.spec.replicas) {
        delete(pod);
    }
    set.status.replicas = pods.len();
    set.status.readyReplicas = pods.filter(|pod| pod.is_ready()).len();
    set.status.availableReplicas = set.status.readyReplicas;
    set.status.observedGeneration = set.metadata.generation;
    update_status(set);
}
