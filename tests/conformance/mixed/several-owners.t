# An object goes only with the last of its owners. In the foreground, an owner waits for those dependents alone that block it.
$ kubectl create configmap one
| configmap/one created
$ kubectl create configmap two
| configmap/two created
$ ONE="apiVersion: v1, kind: ConfigMap, name: one, uid: $(kubectl get configmap one -o jsonpath='{.metadata.uid}')"
$ TWO="apiVersion: v1, kind: ConfigMap, name: two, uid: $(kubectl get configmap two -o jsonpath='{.metadata.uid}')"
$ kubectl apply -f - <<EOF
> apiVersion: v1
> kind: Secret
> metadata: {name: shared, ownerReferences: [{$ONE}, {$TWO}]}
> ---
> apiVersion: v1
> kind: Secret
> metadata: {name: blocking, finalizers: [example.com/hold], ownerReferences: [{$TWO, blockOwnerDeletion: true}]}
> ---
> apiVersion: v1
> kind: Secret
> metadata: {name: loose, finalizers: [example.com/hold], ownerReferences: [{$TWO}]}
> EOF
| secret/shared created
| secret/blocking created
| secret/loose created
$ sleep 3
$ kubectl delete configmap one
| configmap "one" deleted from default namespace
$ sleep 3
$ kubectl get secret shared -o jsonpath='{.metadata.ownerReferences[*].name}'
| two
$ kubectl delete configmap two --cascade=foreground --wait=false
| configmap "two" deleted from default namespace
$ sleep 3
$ kubectl get configmap two -o jsonpath='{.metadata.finalizers}'
| ["foregroundDeletion"]
$ kubectl get secrets -o name
| secret/blocking
| secret/loose
$ kubectl patch secret blocking --type=merge -p '{"metadata":{"finalizers":null}}'
| secret/blocking patched
$ sleep 3
$ kubectl get configmaps,secrets -o name
| configmap/kube-root-ca.crt
| secret/loose
