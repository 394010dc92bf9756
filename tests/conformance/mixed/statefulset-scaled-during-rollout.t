# While a partition holds a rollout, new ordinals get the revision of their side of it.
$ kubectl apply -f - <<EOF
> apiVersion: apps/v1
> kind: StatefulSet
> metadata: {name: db}
> spec:
>   replicas: 1
>   updateStrategy: {rollingUpdate: {partition: 2}}
>   selector: {matchLabels: {app: db}}
>   template:
>     metadata: {labels: {app: db}}
>     spec:
>       containers: [{name: main, image: "nginx:1.27"}]
> EOF
| statefulset.apps/db created
$ sleep 3
$ kubectl set image statefulset/db main=httpd:2.4
| statefulset.apps/db image updated
$ kubectl annotate statefulset db kubernetes.io/change-cause=late
| statefulset.apps/db annotated
$ kubectl scale statefulset db --replicas=3
| statefulset.apps/db scaled
$ sleep 7
$ kubectl get pods -o custom-columns=NAME:.metadata.name,IMAGE:.spec.containers[0].image,PHASE:.status.phase
| NAME  IMAGE  PHASE
| db-0  nginx:1.27  Running
| db-1  nginx:1.27  Running
| db-2  httpd:2.4  Running
$ kubectl rollout status statefulset/db
| partitioned roll out complete: 1 new pods have been updated...
$ kubectl rollout history statefulset/db --revision=1
| statefulset.apps/db with revision #1
| Pod Template:
|   Labels:	app=db
|   Containers:
|    main:
|     Image:	nginx:1.27
|     Port:	<none>
|     Host Port:	<none>
|     Environment:	<none>
|     Mounts:	<none>
|   Volumes:	<none>
|   Node-Selectors:	<none>
|   Tolerations:	<none>
|
$ kubectl patch statefulset db -p '{"spec":{"replicas":2,"revisionHistoryLimit":0,"updateStrategy":{"rollingUpdate":{"partition":0}}}}'
| statefulset.apps/db patched
$ kubectl rollout status statefulset/db | tail -1
| partitioned roll out complete: 2 new pods have been updated...
$ sleep 2
$ kubectl get pods -o custom-columns=NAME:.metadata.name,IMAGE:.spec.containers[0].image,PHASE:.status.phase
| NAME  IMAGE  PHASE
| db-0  httpd:2.4  Running
| db-1  httpd:2.4  Running
$ kubectl get controllerrevisions -o custom-columns=REVISION:.revision,OWNER:.metadata.ownerReferences[0].name
| REVISION  OWNER
| 2  db
$ kubectl rollout undo statefulset/db
! error: no last revision to roll back to
[1]
