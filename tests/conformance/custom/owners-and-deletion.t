# Custom objects own others and wait for finalizers, and go when their definition does.
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites.example.com
> spec:
>   group: example.com
>   scope: Namespaced
>   names: {plural: websites, kind: Website}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
| customresourcedefinition.apiextensions.k8s.io/websites.example.com created
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: regions.example.com
> spec:
>   group: example.com
>   scope: Cluster
>   names: {plural: regions, kind: Region}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
| customresourcedefinition.apiextensions.k8s.io/regions.example.com created
# The garbage collector looks for new kinds every 30 seconds.
$ sleep 40
$ kubectl get regions
! No resources found
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Region
> metadata: {name: north, namespace: nowhere}
> EOF
| region.example.com/north created
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> EOF
| website.example.com/shop created
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: blog}
> EOF
| website.example.com/blog created
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: wiki}
> EOF
| website.example.com/wiki created
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: held, finalizers: [example.com/tidy]}
> EOF
| website.example.com/held created
$ kubectl create -f - <<EOF
> apiVersion: v1
> kind: ConfigMap
> metadata:
>   name: of-north
>   ownerReferences:
>   - {apiVersion: example.com/v1, kind: Region, name: north, uid: $(kubectl get region north -o jsonpath='{.metadata.uid}'), controller: true, blockOwnerDeletion: true}
> EOF
| configmap/of-north created
$ kubectl create -f - <<EOF
> apiVersion: v1
> kind: ConfigMap
> metadata:
>   name: of-shop
>   ownerReferences:
>   - {apiVersion: example.com/v1, kind: Website, name: shop, uid: $(kubectl get website shop -o jsonpath='{.metadata.uid}'), controller: true, blockOwnerDeletion: true}
> EOF
| configmap/of-shop created
$ kubectl create -f - <<EOF
> apiVersion: v1
> kind: ConfigMap
> metadata:
>   name: of-blog
>   ownerReferences:
>   - {apiVersion: example.com/v1, kind: Website, name: blog, uid: $(kubectl get website blog -o jsonpath='{.metadata.uid}'), controller: true, blockOwnerDeletion: true}
> EOF
| configmap/of-blog created
$ kubectl create -f - <<EOF
> apiVersion: v1
> kind: ConfigMap
> metadata:
>   name: of-wiki
>   ownerReferences:
>   - {apiVersion: example.com/v1, kind: Website, name: wiki, uid: $(kubectl get website wiki -o jsonpath='{.metadata.uid}'), controller: true, blockOwnerDeletion: true}
> EOF
| configmap/of-wiki created
$ kubectl get regions,websites -A
| NAME  AGE
| region.example.com/north  <age>
|
| NAMESPACE  NAME  AGE
| default  website.example.com/blog  <age>
| default  website.example.com/held  <age>
| default  website.example.com/shop  <age>
| default  website.example.com/wiki  <age>
$ kubectl describe region north | grep -v "Resource Version"
| Name:  north
| Namespace:
| Labels:  <none>
| Annotations:  <none>
| API Version:  example.com/v1
| Kind:  Region
| Metadata:
|   Creation Timestamp:  <time>
|   Generation:  1
|   UID:  <uid>
| Events:  <none>
$ kubectl delete region north
| region.example.com "north" deleted
$ kubectl delete website shop --cascade=foreground
| website.example.com "shop" deleted from default namespace
$ kubectl delete website blog --cascade=orphan
| website.example.com "blog" deleted from default namespace
$ sleep 3
$ kubectl get configmaps -o custom-columns=NAME:.metadata.name,OWNER:.metadata.ownerReferences[0].name
| NAME  OWNER
| kube-root-ca.crt  <none>
| of-blog  <none>
| of-wiki  wiki
$ kubectl delete crd websites.example.com --wait=false
| customresourcedefinition.apiextensions.k8s.io "websites.example.com" deleted
$ sleep 8
$ kubectl get crd websites.example.com -o jsonpath='{.metadata.generation} {.metadata.finalizers} {.status.conditions[2]}'
| 1 ["customresourcecleanup.apiextensions.k8s.io"] {"lastTransitionTime":"<time>","message":"CustomResource deletion is in progress","reason":"InstanceDeletionInProgress","status":"True","type":"Terminating"}
$ kubectl get websites -o custom-columns=NAME:.metadata.name,GENERATION:.metadata.generation,DELETED:.metadata.deletionTimestamp
| NAME  GENERATION  DELETED
| held  2  <time>
$ kubectl get configmaps -o name
| configmap/kube-root-ca.crt
| configmap/of-blog
$ kubectl create -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: late}
> EOF
! Error from server (Forbidden): error when creating "STDIN": websites.example.com "late" is forbidden: create not allowed while custom resource definition is terminating
[1]
$ kubectl patch website held --type=merge -p '{"metadata":{"finalizers":null}}'
| website.example.com/held patched
$ sleep 8
$ kubectl get crd -o name
| customresourcedefinition.apiextensions.k8s.io/regions.example.com
$ kubectl delete crd regions.example.com
| customresourcedefinition.apiextensions.k8s.io "regions.example.com" deleted
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites.example.com
> spec:
>   group: example.com
>   scope: Namespaced
>   names: {plural: websites, kind: Website}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
| customresourcedefinition.apiextensions.k8s.io/websites.example.com created
$ sleep 3
$ kubectl get websites
! No resources found in default namespace.
