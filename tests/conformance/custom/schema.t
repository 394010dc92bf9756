# A custom object is pruned, given defaults and checked, all by its schema.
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
>       openAPIV3Schema:
>         type: object
>         required: [spec]
>         properties:
>           spec:
>             type: object
>             required: [image]
>             properties:
>               image: {type: string, minLength: 2, maxLength: 8, pattern: '^[a-z]+(:\d+)?$'}
>               size: {type: integer, minimum: 1, maximum: 5, default: 1}
>               step: {type: integer, multipleOf: 5}
>               ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1.5, exclusiveMaximum: true}
>               tier: {type: string, enum: [free, paid]}
>               public: {type: boolean}
>               since: {type: string, format: date-time}
>               port: {x-kubernetes-int-or-string: true}
>               note: {type: string, nullable: true, default: none}
>               hosts: {type: array, minItems: 1, maxItems: 2, x-kubernetes-list-type: set, items: {type: string}}
>               env: {type: object, minProperties: 1, maxProperties: 2, additionalProperties: {type: string}}
>               extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
>               source:
>                 type: object
>                 properties: {git: {type: string}, url: {type: string}}
>                 oneOf: [{required: [git]}, {required: [url]}]
>               routes:
>                 type: array
>                 x-kubernetes-list-type: map
>                 x-kubernetes-list-map-keys: [path]
>                 items:
>                   type: object
>                   required: [path]
>                   properties: {path: {type: string}, weight: {type: integer, default: 100}}
> EOF
| customresourcedefinition.apiextensions.k8s.io/websites.example.com created
$ sleep 3
$ kubectl create -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> EOF
! The Website "shop" is invalid: spec: Required value
[1]
$ kubectl create -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> spec: {}
> EOF
! The Website "shop" is invalid: spec.image: Required value
[1]
$ kubectl create -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: Shop}
> spec: {image: nginx}
> EOF
! The Website "Shop" is invalid: metadata.name: Invalid value: "Shop": a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character (e.g. 'example.com', regex used for validation is '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')
[1]
$ kubectl create -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop, label: a}
> spec: {image: nginx, colour: red, routes: [{path: /, to: x}]}
> EOF
! Error from server (BadRequest): error when creating "STDIN": Website in version "v1" cannot be handled as a Website: strict decoding error: unknown field "metadata.label", unknown field "spec.colour", unknown field "spec.routes[0].to"
[1]
$ kubectl create --validate=warn -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> spec: {image: nginx, colour: red, size: null, note: null, tier: null, extra: {a: {b: 1}}, routes: [{path: /}]}
> EOF
| website.example.com/shop created
! Warning: unknown field "spec.colour"
$ kubectl get website shop -o jsonpath='{.spec}'
| {"extra":{"a":{"b":1}},"image":"nginx","note":null,"routes":[{"path":"/","weight":100}],"size":1}
$ kubectl patch website shop --type=merge -p '{"spec":{"size":0}}'
! The Website "shop" is invalid: spec.size: Invalid value: 0: spec.size in body should be greater than or equal to 1
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"size":6}}'
! The Website "shop" is invalid: spec.size: Invalid value: 6: spec.size in body should be less than or equal to 5
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"size":"2"}}'
! The Website "shop" is invalid: spec.size: Invalid value: "string": spec.size in body must be of type integer: "string"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"size":1.5}}'
! The Website "shop" is invalid: spec.size: Invalid value: "number": spec.size in body must be of type integer: "number"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"step":7}}'
! The Website "shop" is invalid: spec.step: Invalid value: 7: spec.step in body should be a multiple of 5
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"ratio":0}}'
! The Website "shop" is invalid: spec.ratio: Invalid value: 0: spec.ratio in body should be greater than 0
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"ratio":1.5}}'
! The Website "shop" is invalid: spec.ratio: Invalid value: 1.5: spec.ratio in body should be less than 1.5
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"tier":"gold"}}'
! The Website "shop" is invalid: spec.tier: Unsupported value: "gold": supported values: "free", "paid"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"public":"yes"}}'
! The Website "shop" is invalid: spec.public: Invalid value: "string": spec.public in body must be of type boolean: "string"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"image":"a"}}'
! The Website "shop" is invalid: spec.image: Invalid value: "a": spec.image in body should be at least 2 chars long
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"image":"abcdefghi"}}'
! The Website "shop" is invalid: spec.image: Too long: may not be more than 8 bytes
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"image":"Nginx"}}'
! The Website "shop" is invalid: spec.image: Invalid value: "Nginx": spec.image in body should match '^[a-z]+(:\d+)?$'
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"since":"today"}}'
! The Website "shop" is invalid: spec.since: Invalid value: "today": spec.since in body must be of type date-time: "today"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"port":true}}'
! The Website "shop" is invalid: spec.port: Invalid value: "boolean": spec.port in body must be of type integer,string: "boolean"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"hosts":[]}}'
! The Website "shop" is invalid: spec.hosts: Invalid value: 0: spec.hosts in body should have at least 1 items
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"hosts":["a","b","c"]}}'
! The Website "shop" is invalid: spec.hosts: Too many: 3: must have at most 2 items
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"hosts":["a","a"]}}'
! The Website "shop" is invalid: spec.hosts[1]: Duplicate value: "a"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"hosts":"a"}}'
! The Website "shop" is invalid: spec.hosts: Invalid value: "string": spec.hosts in body must be of type array: "string"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"hosts":[1]}}'
! The Website "shop" is invalid: spec.hosts[0]: Invalid value: "integer": spec.hosts[0] in body must be of type string: "integer"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"hosts":[null]}}'
! The Website "shop" is invalid: spec.hosts[0]: Invalid value: "null": spec.hosts[0] in body must be of type string: "null"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"env":{}}}'
! The Website "shop" is invalid: spec.env: Invalid value: 0: spec.env in body should have at least 1 properties
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"env":{"a":1}}}'
! The Website "shop" is invalid: spec.env.a: Invalid value: "integer": spec.env.a in body must be of type string: "integer"
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"env":{"a":"1","b":"2","c":"3"}}}'
! The Website "shop" is invalid: spec.env: Too many: 3: must have at most 2 items
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"routes":[{}]}}'
! The Website "shop" is invalid: spec.routes[0].path: Required value
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"routes":[{"path":"/"},{"path":"/"}]}}'
! The Website "shop" is invalid: spec.routes[1]: Duplicate value: {"path":"/"}
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"source":{"git":"a","url":"b"}}}'
! The Website "shop" is invalid: <nil>: Invalid value: "": "spec.source" must validate one and only one schema (oneOf). Found 2 valid alternatives
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"source":{}}}'
! The Website "shop" is invalid:
! * <nil>: Invalid value: "": "spec.source" must validate one and only one schema (oneOf). Found none valid
! * spec.source.git: Required value
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"image":"nginx:1","port":"http","ratio":1,"since":"2026-01-01T00:00:00Z","source":{"git":"a"}}}'
! The Website "shop" is invalid: spec.ratio: Invalid value: 1: spec.ratio in body should be less than 1
[1]
$ kubectl patch website shop --type=merge -p '{"spec":{"image":"nginx:1","port":"http","ratio":1.25,"size":2.0,"since":"2026-01-01T00:00:00Z","source":{"git":"a"}}}'
| website.example.com/shop patched
$ kubectl patch website shop --type=merge -p '{"metadata":{"finalizers":["tidy"]}}'
| website.example.com/shop patched
! Warning: metadata.finalizers: "tidy": prefer a domain-qualified finalizer name to avoid accidental conflicts with other finalizer writers
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: blog}
> spec: {image: nginx, size: 9}
> EOF
! The Website "blog" is invalid: spec.size: Invalid value: 9: spec.size in body should be less than or equal to 5
[1]
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: blog}
> spec: {image: nginx}
> EOF
| website.example.com/blog created
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: blog}
> spec: {image: nginx, size: 9}
> EOF
! The Website "blog" is invalid: spec.size: Invalid value: 9: spec.size in body should be less than or equal to 5
[1]
# The whole message holds managedFields.
$ kubectl apply -f - 2>&1 <<'EOF' | grep -o 'strict decoding.*'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: blog}
> spec: {image: nginx, colour: red}
> EOF
| strict decoding error: unknown field "spec.colour"
