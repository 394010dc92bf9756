# A relabelled DaemonSet pod is released and replaced. Given its label back, it is adopted, and the newer pod on its node goes.
$ kubectl apply -f - <<EOF
> apiVersion: apps/v1
> kind: DaemonSet
> metadata: {name: agent}
> spec:
>   selector: {matchLabels: {app: agent}}
>   template:
>     metadata: {labels: {app: agent}}
>     spec:
>       nodeSelector: {kubernetes.io/hostname: node-2}
>       containers: [{name: main, image: "nginx:1.27"}]
> EOF
| daemonset.apps/agent created
$ sleep 4
$ POD=$(kubectl get pods -o name)
$ kubectl label $POD app=debug --overwrite
| pod/agent-<id> labeled
$ sleep 4
$ kubectl get pods -o custom-columns=NAME:.metadata.name,NODE:.spec.nodeName,OWNER:.metadata.ownerReferences[0].kind
| NAME  NODE  OWNER
| agent-<id>  node-2  <none>
| agent-<id>  node-2  DaemonSet
$ kubectl get daemonsets
| NAME  DESIRED  CURRENT  READY  UP-TO-DATE  AVAILABLE  NODE SELECTOR  AGE
| agent  1  1  1  1  1  kubernetes.io/hostname=node-2  <age>
$ kubectl label $POD app=agent --overwrite
| pod/agent-<id> labeled
$ sleep 5
$ kubectl get pods -o custom-columns=NAME:.metadata.name,NODE:.spec.nodeName,OWNER:.metadata.ownerReferences[0].kind
| NAME  NODE  OWNER
| agent-<id>  node-2  DaemonSet
$ kubectl get pods -o name | grep -c $POD
| 1
