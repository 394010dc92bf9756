# A changed schema reaches stored objects when they are read, and spares values that stay as they were.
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
>       openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}, image: {type: string}, old: {type: string}}}}}
> EOF
| customresourcedefinition.apiextensions.k8s.io/websites.example.com created
$ sleep 3
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> spec: {size: 9, image: nginx, old: x}
> EOF
| website.example.com/shop created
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
>       openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer, maximum: 5}, image: {type: string}, tier: {type: string, default: free}}}}}
> EOF
| customresourcedefinition.apiextensions.k8s.io/websites.example.com configured
$ sleep 3
$ kubectl get website shop -o jsonpath='{.metadata.generation} {.spec}'
| 1 {"image":"nginx","size":9,"tier":"free"}
$ kubectl patch website shop --type=merge -p '{"spec":{"image":"httpd"}}'
| website.example.com/shop patched
$ kubectl patch website shop --type=merge -p '{"spec":{"size":8}}'
! The Website "shop" is invalid: spec.size: Invalid value: 8: spec.size in body should be less than or equal to 5
[1]
$ kubectl get website shop -o jsonpath='{.metadata.generation} {.spec}'
| 2 {"image":"httpd","size":9,"tier":"free"}
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v2
> kind: Website
> metadata: {name: shop}
> spec: {}
> EOF
! error: resource mapping not found for name: "shop" namespace: "" from "STDIN": no matches for kind "Website" in version "example.com/v2"
! ensure CRDs are installed first
[1]
