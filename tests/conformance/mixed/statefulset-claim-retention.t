# With a retention policy of Delete, a claim goes with its ordinal and with the StatefulSet, but not with a mere pod.
$ kubectl apply -f - <<EOF
> apiVersion: apps/v1
> kind: StatefulSet
> metadata: {name: db}
> spec:
>   replicas: 2
>   ordinals: {start: 5}
>   podManagementPolicy: Parallel
>   persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete}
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
$ kubectl rollout status statefulset/db | tail -1
| partitioned roll out complete: 2 new pods have been updated...
$ kubectl get pvc -o custom-columns=NAME:.metadata.name,LABELS:.metadata.labels,OWNER:.metadata.ownerReferences[*].kind
| NAME  LABELS  OWNER
| data-db-5  map[app:db]  StatefulSet
| data-db-6  map[app:db]  StatefulSet
$ VOLUME=$(kubectl get pvc data-db-5 -o jsonpath='{.spec.volumeName}')
$ kubectl delete pod db-5
| pod "db-5" deleted from default namespace
$ sleep 4
$ kubectl scale statefulset db --replicas=1
| statefulset.apps/db scaled
$ sleep 7
$ kubectl get pods,pvc -o name
| pod/db-5
| persistentvolumeclaim/data-db-5
$ kubectl get pv -o name | grep -c $VOLUME
| 1
$ kubectl delete statefulset db
| statefulset.apps "db" deleted from default namespace
$ sleep 7
$ kubectl get pods,pvc,pv
! No resources found
