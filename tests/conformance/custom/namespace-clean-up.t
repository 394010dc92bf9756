# Deleting a namespace deletes the custom objects in it, and waits for their finalizers.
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
$ kubectl wait --for=condition=Established crd/websites.example.com
| customresourcedefinition.apiextensions.k8s.io/websites.example.com condition met
$ kubectl create namespace shop
| namespace/shop created
$ kubectl apply -n shop -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: plain}
> ---
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: held, finalizers: [example.com/tidy]}
> EOF
| website.example.com/plain created
| website.example.com/held created
$ kubectl delete namespace shop --wait=false
| namespace "shop" deleted
$ sleep 15
$ kubectl get websites -n shop -o name
| website.example.com/held
$ kubectl get namespace shop -o jsonpath='{range .status.conditions[?(@.status=="True")]}{.message}{"\n"}{end}'
| Some resources are remaining: websites.example.com has 1 resource instances
| Some content in the namespace has finalizers remaining: example.com/tidy in 1 resource instances
$ kubectl patch website held -n shop --type=merge -p '{"metadata":{"finalizers":null}}'
| website.example.com/held patched
$ sleep 30
$ kubectl get namespace shop
! Error from server (NotFound): namespaces "shop" not found
[1]
$ kubectl get crd -o name
| customresourcedefinition.apiextensions.k8s.io/websites.example.com
