# A CustomResourceDefinition adds a kind, with its names, columns and explanations.
$ kubectl get crd
! No resources found
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites.example.com
> spec:
>   group: example.com
>   scope: Namespaced
>   names: {plural: websites, kind: Website, shortNames: [ws], categories: [all, web]}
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
$ kubectl wait --for=condition=Established crd/websites.example.com
| customresourcedefinition.apiextensions.k8s.io/websites.example.com condition met
$ kubectl get crd -o name
| customresourcedefinition.apiextensions.k8s.io/websites.example.com
$ kubectl get crds
| NAME  CREATED AT
| websites.example.com  <time>
$ kubectl get crd websites.example.com -o jsonpath='{.metadata.generation} {.metadata.finalizers} {.spec.names} {.spec.conversion} {.status}'
| 1  {"categories":["all","web"],"kind":"Website","listKind":"WebsiteList","plural":"websites","shortNames":["ws"],"singular":"website"} {"strategy":"None"} {"acceptedNames":{"categories":["all","web"],"kind":"Website","listKind":"WebsiteList","plural":"websites","shortNames":["ws"],"singular":"website"},"conditions":[{"lastTransitionTime":"<time>","message":"no conflicts found","reason":"NoConflicts","status":"True","type":"NamesAccepted"},{"lastTransitionTime":"<time>","message":"the initial names have been accepted","reason":"InitialNamesAccepted","status":"True","type":"Established"}],"storedVersions":["v1"]}
$ kubectl api-resources --api-group=example.com
| NAME  SHORTNAMES  APIVERSION  NAMESPACED  KIND
| websites  ws  example.com/v1  true  Website
$ kubectl api-resources --api-group=apiextensions.k8s.io
| NAME  SHORTNAMES  APIVERSION  NAMESPACED  KIND
| customresourcedefinitions  crd,crds  apiextensions.k8s.io/v1  false  CustomResourceDefinition
$ kubectl api-resources --categories=web -o name
| websites.example.com
$ kubectl get websites
! No resources found in default namespace.
$ kubectl apply -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> spec: {image: nginx, hosts: [a.example.com]}
> EOF
| website.example.com/shop created
$ kubectl get ws
| NAME  SIZE  READY  AGE
| shop  1  <age>
$ kubectl get website shop -o wide
| NAME  SIZE  READY  IMAGE  AGE
| shop  1  nginx  <age>
$ kubectl get web
| NAME  SIZE  READY  AGE
| shop  1  <age>
$ kubectl get all
| NAME  TYPE  CLUSTER-IP  EXTERNAL-IP  PORT(S)  AGE
| service/kubernetes  ClusterIP  <service-ip>  <none>  443/TCP  <age>
|
| NAME  SIZE  READY  AGE
| website.example.com/shop  1  <age>
$ kubectl get websites.v1.example.com -o name
| website.example.com/shop
$ kubectl get ws shop -o yaml
| apiVersion: example.com/v1
| kind: Website
| metadata:
|   annotations:
|     kubectl.kubernetes.io/last-applied-configuration: |
|       {"apiVersion":"example.com/v1","kind":"Website","metadata":{"annotations":{},"name":"shop","namespace":"default"},"spec":{"hosts":["a.example.com"],"image":"nginx"}}
|   creationTimestamp: "<time>"
|   generation: 1
|   name: shop
|   namespace: default
|   resourceVersion: "<version>"
|   uid: <uid>
| spec:
|   hosts:
|   - a.example.com
|   image: nginx
|   size: 1
$ kubectl describe ws shop | grep -v "Resource Version"
| Name:  shop
| Namespace:  default
| Labels:  <none>
| Annotations:  <none>
| API Version:  example.com/v1
| Kind:  Website
| Metadata:
|   Creation Timestamp:  <time>
|   Generation:  1
|   UID:  <uid>
| Spec:
|   Hosts:
|     a.example.com
|   Image:  nginx
|   Size:  1
| Events:  <none>
$ kubectl get ws nope
! Error from server (NotFound): websites.example.com "nope" not found
[1]
$ kubectl get ws --field-selector=spec.size=1
! Error from server (BadRequest): Unable to find "example.com/v1, Resource=websites" that match label selector "", field selector "spec.size=1": field label not supported: spec.size
[1]
$ kubectl explain website | grep -E -A1 "^(DESC|  spec|  status)"
| DESCRIPTION:
|     A site that is served by some pods.
| --
|   spec	<Object>
|     What is wanted.
| --
|   status	<Object>
|     <no description>
$ kubectl explain website.spec
| GROUP:  example.com
| KIND:  Website
| VERSION:  v1
|
| FIELD: spec <Object>
|
|
| DESCRIPTION:
|     What is wanted.
|
| FIELDS:
|   env	<map[string]string>
|     <no description>
|
|   hosts	<[]string>
|     <no description>
|
|   image	<string> -required-
|     The image that serves it.
|
|   size	<integer>
|     <no description>
|
|   tier	<string>
|   enum: free, paid
|     <no description>
|
|
$ kubectl explain website.spec.tier
| GROUP:  example.com
| KIND:  Website
| VERSION:  v1
|
| FIELD: tier <string>
| ENUM:
|     free
|     paid
|
| DESCRIPTION:
|     <empty>
|
$ kubectl explain website.spec.image
| GROUP:  example.com
| KIND:  Website
| VERSION:  v1
|
| FIELD: image <string>
|
|
| DESCRIPTION:
|     The image that serves it.
|
|
$ kubectl explain website.status --recursive
| GROUP:  example.com
| KIND:  Website
| VERSION:  v1
|
| FIELD: status <Object>
|
|
| DESCRIPTION:
|     <empty>
| FIELDS:
|   conditions	<[]Object>
|     status	<string>
|     type	<string>
|   size	<integer>
|
$ kubectl explain website.spec.colour
| GROUP:  example.com
| KIND:  Website
| VERSION:  v1
|
! error: field "colour" does not exist
[1]
