# The scheduler places a DaemonSet's pods, so one can stay Pending. Only its own node is considered.
$ kubectl apply -f - <<EOF
> apiVersion: apps/v1
> kind: DaemonSet
> metadata: {name: agent}
> spec:
>   selector: {matchLabels: {app: agent}}
>   template:
>     metadata: {labels: {app: agent}}
>     spec:
>       containers: [{name: main, image: "nginx:1.27", resources: {requests: {cpu: 5}}}]
> EOF
| daemonset.apps/agent created
$ sleep 3
$ kubectl get daemonsets
| NAME  DESIRED  CURRENT  READY  UP-TO-DATE  AVAILABLE  NODE SELECTOR  AGE
| agent  3  3  0  3  0  <none>  <age>
$ kubectl get pods -o jsonpath='{.items[0].status.conditions[0].message}'
| 0/4 nodes are available: 1 Insufficient cpu, 3 node(s) didn't satisfy plugin(s) [NodeAffinity]. no new claims to deallocate, preemption: 0/4 nodes are available: 4 Preemption is not helpful for scheduling.
