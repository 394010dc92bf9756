# With maxSurge, a DaemonSet keeps the old pod until the new one on its node is available, so a bad image takes nothing down.
$ kubectl apply -f - <<EOF
> apiVersion: apps/v1
> kind: DaemonSet
> metadata: {name: agent}
> spec:
>   updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
>   selector: {matchLabels: {app: agent}}
>   template:
>     metadata: {labels: {app: agent}}
>     spec:
>       containers: [{name: main, image: "nginx:1.27"}]
> EOF
| daemonset.apps/agent created
$ kubectl rollout status daemonset/agent | tail -1
| daemon set "agent" successfully rolled out
$ kubectl set image daemonset/agent main=does-not-exist
| daemonset.apps/agent image updated
$ sleep 4
$ kubectl get daemonsets
| NAME  DESIRED  CURRENT  READY  UP-TO-DATE  AVAILABLE  NODE SELECTOR  AGE
| agent  3  3  3  0  3  <none>  <age>
$ kubectl get pods -o custom-columns=NAME:.metadata.name,IMAGE:.spec.containers[0].image,PHASE:.status.phase
| NAME  IMAGE  PHASE
| agent-<id>  does-not-exist  Pending
| agent-<id>  nginx:1.27  Running
| agent-<id>  nginx:1.27  Running
| agent-<id>  nginx:1.27  Running
$ kubectl rollout status daemonset/agent --watch=false
| Waiting for daemon set "agent" rollout to finish: 0 out of 3 new pods have been updated...
$ kubectl set image daemonset/agent main=httpd:2.4
| daemonset.apps/agent image updated
$ kubectl rollout status daemonset/agent | tail -1
| daemon set "agent" successfully rolled out
$ sleep 5
$ kubectl get pods -o custom-columns=NAME:.metadata.name,IMAGE:.spec.containers[0].image,PHASE:.status.phase
| NAME  IMAGE  PHASE
| agent-<id>  httpd:2.4  Running
| agent-<id>  httpd:2.4  Running
| agent-<id>  httpd:2.4  Running
$ kubectl rollout history daemonset/agent
| daemonset.apps/agent
| REVISION  CHANGE-CAUSE
| 1  <none>
| 2  <none>
| 3  <none>
|
