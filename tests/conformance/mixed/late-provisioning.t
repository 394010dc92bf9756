# With WaitForFirstConsumer, a volume is made only once the scheduler has chosen a node for the claim's pod.
$ kubectl apply -f - <<EOF
> apiVersion: storage.k8s.io/v1
> kind: StorageClass
> metadata: {name: late}
> provisioner: setpoint.local/disk
> volumeBindingMode: WaitForFirstConsumer
> ---
> apiVersion: v1
> kind: PersistentVolumeClaim
> metadata: {name: data}
> spec: {storageClassName: late, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
> EOF
| storageclass.storage.k8s.io/late created
| persistentvolumeclaim/data created
$ sleep 2
$ kubectl get pvc,pv
| NAME  STATUS  VOLUME  CAPACITY  ACCESS MODES  STORAGECLASS  VOLUMEATTRIBUTESCLASS  AGE
| persistentvolumeclaim/data  Pending  late  <unset>  <age>
$ kubectl apply -f - <<EOF
> apiVersion: apps/v1
> kind: Deployment
> metadata: {name: web}
> spec:
>   selector: {matchLabels: {app: web}}
>   template:
>     metadata: {labels: {app: web}}
>     spec:
>       nodeSelector: {kubernetes.io/hostname: node-2}
>       volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
>       containers: [{name: main, image: "nginx:1.27"}]
> EOF
| deployment.apps/web created
$ kubectl rollout status deployment/web | tail -1
| deployment "web" successfully rolled out
$ kubectl get pvc -o wide
| NAME  STATUS  VOLUME  CAPACITY  ACCESS MODES  STORAGECLASS  VOLUMEATTRIBUTESCLASS  AGE  VOLUMEMODE
| data  Bound  pvc-<uid>  1Gi  RWO  late  <unset>  <age>  Filesystem
$ kubectl get pvc data -o jsonpath='{.metadata.annotations.volume\.kubernetes\.io/selected-node}'
| node-2
$ kubectl get events --field-selector reason=FailedScheduling -o name
