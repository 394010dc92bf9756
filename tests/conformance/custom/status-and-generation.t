# The status subresource parts status from spec, and only the spec raises the generation.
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
>     subresources:
>       status: {}
>       scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
>     additionalPrinterColumns:
>     - {name: Size, type: integer, jsonPath: .spec.size}
>     - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
>     - {name: Image, type: string, jsonPath: .spec.image, priority: 1}
>     - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
>     schema:
>       openAPIV3Schema:
>         type: object
>         description: A site that is served by some pods.
>         properties:
>           spec:
>             type: object
>             description: What is wanted.
>             required: [image]
>             properties:
>               image: {type: string, description: The image that serves it.}
>               size: {type: integer, default: 1, minimum: 0}
>               tier: {type: string, enum: [free, paid]}
>               hosts: {type: array, items: {type: string}}
>               env: {type: object, additionalProperties: {type: string}}
>           status:
>             type: object
>             properties:
>               size: {type: integer}
>               conditions:
>                 type: array
>                 items:
>                   type: object
>                   properties:
>                     type: {type: string}
>                     status: {type: string}
> EOF
| customresourcedefinition.apiextensions.k8s.io/websites.example.com created
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: notes.example.com
> spec:
>   group: example.com
>   scope: Namespaced
>   names: {plural: notes, kind: Note}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
| customresourcedefinition.apiextensions.k8s.io/notes.example.com created
$ sleep 3
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> spec: {image: nginx, hosts: [a, b]}
> status: {size: 9}
> EOF
| website.example.com/shop created
$ kubectl get website shop -o jsonpath='{.metadata.generation} {.spec} {.status}'
| 1 {"hosts":["a","b"],"image":"nginx","size":1}
$ kubectl label website shop team=a
| website.example.com/shop labeled
$ kubectl annotate website shop note=b
| website.example.com/shop annotated
$ kubectl patch website shop --type=merge -p '{"status":{"size":2}}'
| website.example.com/shop patched (no change)
$ kubectl patch website shop --subresource=status --type=merge -p '{"metadata":{"annotations":{"c":"d"}},"spec":{"size":7},"status":{"size":2,"conditions":[{"type":"Ready","status":"True"}]}}'
| website.example.com/shop patched
$ kubectl patch website shop --subresource=status --type=merge -p '{"status":{"size":"two"}}'
! The Website "shop" is invalid:
! * status.size: Invalid value: "string": size in body must be of type integer: "string"
! * .status.size: Invalid value: 0: .status.size accessor error: two is of the type string, expected int64
[1]
$ kubectl get website shop -o jsonpath='{.metadata.generation} {.metadata.annotations.c} {.spec} {.status}'
| 1  {"hosts":["a","b"],"image":"nginx","size":1} {"conditions":[{"status":"True","type":"Ready"}],"size":2}
$ kubectl wait --for=condition=Ready website/shop
| website.example.com/shop condition met
$ kubectl get websites
| NAME  SIZE  READY  AGE
| shop  1  True  <age>
$ kubectl patch website shop -p '{"spec":{"size":2}}'
! error: application/strategic-merge-patch+json is not supported by example.com/v1, Kind=Website: the body of the request was in an unknown format - accepted media types include: application/json-patch+json, application/merge-patch+json, application/apply-patch+yaml
[1]
$ kubectl patch website shop --type=json -p '[{"op":"add","path":"/spec/tier","value":"paid"}]'
| website.example.com/shop patched
$ kubectl patch website shop --type=merge -p '{"spec":{"colour":"red"}}'
| website.example.com/shop patched (no change)
! Warning: unknown field "spec.colour"
$ kubectl scale website shop --replicas=4
| website.example.com/shop scaled
$ kubectl scale website shop --current-replicas=4 --replicas=3
| website.example.com/shop scaled
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> spec: {image: httpd}
> EOF
| website.example.com/shop configured
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> spec: {image: httpd}
> EOF
| website.example.com/shop unchanged
$ kubectl get website shop -o jsonpath='{.metadata.generation} {.spec} {.status.size}'
| 5 {"image":"httpd","size":3,"tier":"paid"} 2
$ kubectl replace -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> spec: {image: caddy}
> EOF
| website.example.com/shop replaced
$ kubectl get website shop -o jsonpath='{.metadata.generation} {.spec} {.status.size}'
| 6 {"image":"caddy","size":1} 2
# Without the subresource, status is a field like any other.
$ kubectl create -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Note
> metadata: {name: memo}
> text: hello
> status: {read: false}
> EOF
| note.example.com/memo created
$ kubectl patch note memo --type=merge -p '{"status":{"read":true}}'
| note.example.com/memo patched
$ kubectl patch note memo --subresource=status --type=merge -p '{"status":{"read":false}}'
! Error from server (NotFound): notes.example.com "memo" not found
[1]
$ kubectl scale note memo --replicas=2
! Error from server (NotFound): notes.example.com "memo" not found
[1]
$ kubectl get note memo -o jsonpath='{.metadata.generation} {.status}'
| 2 {"read":true}
$ kubectl get notes
| NAME  AGE
| memo  <age>
