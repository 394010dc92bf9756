# A tainted node holds a topology spread down, and a budget counts the replicas that stay Pending as expected.
$ kubectl apply -f - <<EOF
> apiVersion: apps/v1
> kind: Deployment
> metadata: {name: web}
> spec:
>   replicas: 5
>   selector: {matchLabels: {app: web}}
>   template:
>     metadata: {labels: {app: web}}
>     spec:
>       topologySpreadConstraints:
>       - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
>       containers: [{name: main, image: "nginx:1.27"}]
> EOF
| deployment.apps/web created
$ kubectl create pdb web --selector=app=web --max-unavailable=50%
| poddisruptionbudget.policy/web created
$ sleep 12
$ kubectl get pods -o custom-columns=NAME:.metadata.name,NODE:.spec.nodeName,PHASE:.status.phase
| NAME  NODE  PHASE
| web-<hash>-<id>  <none>  Pending
| web-<hash>-<id>  <none>  Pending
| web-<hash>-<id>  node-1  Running
| web-<hash>-<id>  node-2  Running
| web-<hash>-<id>  node-3  Running
$ kubectl get pods --field-selector status.phase=Pending -o jsonpath='{.items[0].status.conditions[0].message}'
| 0/4 nodes are available: 1 node(s) had untolerated taint(s), 3 node(s) didn't match pod topology spread constraints. no new claims to deallocate, preemption: 0/4 nodes are available: 1 Preemption is not helpful for scheduling, 3 No preemption victims found for incoming pod.
$ kubectl describe pdb web
| Name:  web
| Namespace:  default
| Max unavailable:  50%
| Selector:  app=web
| Status:
|     Allowed disruptions:  1
|     Current:  3
|     Desired:  2
|     Total:  5
| Events:  <none>
$ kubectl taint node node-1 a=b
! error: invalid taint spec: a=b, name part must consist of alphanumeric characters, '-', '_' or '.', and must start and end with an alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex used for validation is '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')
! See 'kubectl taint -h' for help and examples
[1]
$ kubectl taint node node-1 a=b:Never
! error: invalid taint effect: Never, unsupported taint effect
! See 'kubectl taint -h' for help and examples
[1]
$ kubectl taint node node-1 a-
! error: taint "a" not found
[1]
$ kubectl taint node node-1 a=b:NoSchedule --overwrite
| node/node-1 modified
$ kubectl cordon
! error: USAGE: cordon NODE [flags]
! See 'kubectl cordon -h' for help and examples
[1]
$ kubectl cordon node-9
! Error from server (NotFound): nodes "node-9" not found
[1]
$ kubectl drain node-2 --dry-run=client
| node/node-2 cordoned (dry run)
| evicting pod default/web-<hash>-<id> (dry run)
| node/node-2 drained (dry run)
$ kubectl taint node control-plane node-role.kubernetes.io/control-plane-
| node/control-plane untainted
$ sleep 25
$ kubectl get pdb web
| NAME  MIN AVAILABLE  MAX UNAVAILABLE  ALLOWED DISRUPTIONS  AGE
| web  N/A  50%  3  <age>
