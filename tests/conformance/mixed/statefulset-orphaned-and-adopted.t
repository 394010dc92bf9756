# A StatefulSet that is deleted with orphaning and made again adopts its pods and its history, and replaces nothing.
$ kubectl apply -f - <<EOF
> apiVersion: apps/v1
> kind: StatefulSet
> metadata: {name: db}
> spec:
>   replicas: 2
>   selector: {matchLabels: {app: db}}
>   template:
>     metadata: {labels: {app: db}}
>     spec:
>       containers: [{name: main, image: "nginx:1.27"}]
> EOF
| statefulset.apps/db created
$ kubectl rollout status statefulset/db | tail -1
| partitioned roll out complete: 2 new pods have been updated...
$ OLD=$(kubectl get pod db-1 -o jsonpath='{.metadata.uid}')
$ kubectl delete statefulset db --cascade=orphan
| statefulset.apps "db" deleted from default namespace
$ sleep 1
$ kubectl get pods,controllerrevisions -o custom-columns=KIND:.kind,OWNER:.metadata.ownerReferences[0].kind
| KIND  OWNER
| Pod  <none>
| Pod  <none>
| ControllerRevision  <none>
$ kubectl apply -f - <<EOF
> apiVersion: apps/v1
> kind: StatefulSet
> metadata: {name: db}
> spec:
>   replicas: 2
>   selector: {matchLabels: {app: db}}
>   template:
>     metadata: {labels: {app: db}}
>     spec:
>       containers: [{name: main, image: "nginx:1.27"}]
> EOF
| statefulset.apps/db created
$ sleep 3
$ kubectl get pods,controllerrevisions -o custom-columns=KIND:.kind,OWNER:.metadata.ownerReferences[0].kind
| KIND  OWNER
| Pod  StatefulSet
| Pod  StatefulSet
| ControllerRevision  StatefulSet
$ kubectl get pod db-1 -o jsonpath='{.metadata.uid}' | grep -c $OLD
| 1
$ kubectl get statefulsets -o wide
| NAME  READY  AGE  CONTAINERS  IMAGES
| db  2/2  <age>  main  nginx:1.27
# A released pod keeps its name, so no successor can be made.
$ kubectl label pod db-1 app=debug --overwrite
| pod/db-1 labeled
$ sleep 3
$ kubectl get statefulsets
| NAME  READY  AGE
| db  1/2  <age>
$ kubectl get pods -o custom-columns=NAME:.metadata.name,OWNER:.metadata.ownerReferences[0].kind
| NAME  OWNER
| db-0  StatefulSet
| db-1  <none>
$ kubectl get events --field-selector reason=FailedCreate -o name
