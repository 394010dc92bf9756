# With WaitForFirstConsumer, a claim waits for its pod, and the pod goes where a volume is.
$ kubectl apply -f - <<EOF
> apiVersion: storage.k8s.io/v1
> kind: StorageClass
> metadata: {name: local, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
> provisioner: kubernetes.io/no-provisioner
> volumeBindingMode: WaitForFirstConsumer
> ---
> apiVersion: v1
> kind: PersistentVolume
> metadata: {name: ssd}
> spec:
>   storageClassName: local
>   capacity: {storage: 5Gi}
>   accessModes: [ReadWriteOnce]
>   local: {path: /mnt/ssd}
>   nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3]}]}]}}
> EOF
| storageclass.storage.k8s.io/local created
| persistentvolume/ssd created
$ sleep 1
$ kubectl apply -f - <<EOF
> apiVersion: apps/v1
> kind: StatefulSet
> metadata: {name: db}
> spec:
>   replicas: 2
>   volumeClaimTemplates:
>   - metadata: {name: data}
>     spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
>   selector: {matchLabels: {app: db}}
>   template:
>     metadata: {labels: {app: db}}
>     spec:
>       containers: [{name: main, image: "nginx:1.27"}]
> EOF
| statefulset.apps/db created
$ sleep 8
$ kubectl get pods -o custom-columns=NAME:.metadata.name,NODE:.spec.nodeName
| NAME  NODE
| db-0  node-3
| db-1  <none>
$ kubectl get pvc
| NAME  STATUS  VOLUME  CAPACITY  ACCESS MODES  STORAGECLASS  VOLUMEATTRIBUTESCLASS  AGE
| data-db-0  Bound  ssd  5Gi  RWO  local  <unset>  <age>
| data-db-1  Pending  local  <unset>  <age>
$ kubectl get pod db-1 -o jsonpath='{.status.conditions[0].message}'
| 0/4 nodes are available: 1 node(s) had untolerated taint(s), 3 node(s) didn't find available persistent volumes to bind. no new claims to deallocate, preemption: 0/4 nodes are available: 4 Preemption is not helpful for scheduling.
$ kubectl get events --field-selector reason=WaitForFirstConsumer,involvedObject.name=data-db-1 -o custom-columns=MESSAGE:.message
| MESSAGE
| waiting for first consumer to be created before binding
# The claim now ties the pod to that node, even when the node will not have it.
$ kubectl patch node node-3 -p '{"spec":{"unschedulable":true}}'
| node/node-3 patched
$ kubectl delete pod db-0
| pod "db-0" deleted from default namespace
$ sleep 3
$ kubectl get pod db-0 -o jsonpath='{.status.conditions[0].message}'
| 0/4 nodes are available: 1 node(s) had untolerated taint(s), 1 node(s) were unschedulable, 2 node(s) didn't match PersistentVolume's node affinity. no new claims to deallocate, preemption: 0/4 nodes are available: 4 Preemption is not helpful for scheduling.
$ kubectl delete pv ssd --wait=false
| persistentvolume "ssd" deleted
$ sleep 1
$ kubectl get pv
| NAME  CAPACITY  ACCESS MODES  RECLAIM POLICY  STATUS  CLAIM  STORAGECLASS  VOLUMEATTRIBUTESCLASS  REASON  AGE
| ssd  5Gi  RWO  Retain  Terminating  default/data-db-0  local  <unset>  <age>
