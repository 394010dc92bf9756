# A definition is refused unless its names agree and its schema is structural.
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites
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
! The CustomResourceDefinition "websites" is invalid: metadata.name: Invalid value: "websites": must be spec.names.plural+"."+spec.group
[1]
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites.example
> spec:
>   group: example
>   scope: Namespaced
>   names: {plural: websites, kind: Website}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
! The CustomResourceDefinition "websites.example" is invalid: spec.group: Invalid value: "example": should be a domain with at least one dot
[1]
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites.k8s.io
> spec:
>   group: k8s.io
>   scope: Namespaced
>   names: {plural: websites, kind: Website}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
! The CustomResourceDefinition "websites.k8s.io" is invalid: metadata.annotations[api-approved.kubernetes.io]: Required value: protected groups must have approval annotation "api-approved.kubernetes.io", see https://github.com/kubernetes/enhancements/pull/1111
[1]
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites.example.com
> spec:
>   group: example.com
>   scope: Global
>   names: {plural: websites, kind: Website}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.scope: Unsupported value: "Global": supported values: "Cluster", "Namespaced"
[1]
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites.example.com
> spec:
>   group: example.com
>   names: {plural: websites, kind: Website}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.scope: Required value
[1]
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites.example.com
> spec:
>   group: example.com
>   scope: Namespaced
>   names: {plural: websites}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid:
! * spec.names.singular: Required value
! * spec.names.kind: Required value
! * spec.names.listKind: Required value
[1]
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites.example.com
> spec:
>   group: example.com
>   scope: Namespaced
>   names: {plural: websites, kind: Website, shortNames: [WS]}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.names.shortNames[0]: Invalid value: "WS": a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character (e.g. 'my-name',  or 'abc-123', regex used for validation is '[a-z]([-a-z0-9]*[a-z0-9])?')
[1]
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: websites.example.com
> spec:
>   group: example.com
>   colour: red
>   scope: Namespaced
>   names: {plural: websites, kind: Website}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
! Error from server (BadRequest): error when creating "STDIN": CustomResourceDefinition in version "v1" cannot be handled as a CustomResourceDefinition: strict decoding error: unknown field "spec.colour"
[1]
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
>     served: "yes"
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
! Error from server (BadRequest): error when creating "STDIN": CustomResourceDefinition in version "v1" cannot be handled as a CustomResourceDefinition: json: cannot unmarshal string into Go struct field CustomResourceDefinitionVersion.spec.versions.served of type bool
[1]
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
>     []
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid:
! * spec.versions: Invalid value: []: must have exactly one version marked as storage version
! * status.storedVersions: Invalid value: null: must have at least one stored version
[1]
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
>     storage: false
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid:
! * spec.versions: Invalid value: [{"Name":"v1","Served":true,"Storage":false,"Deprecated":false,"DeprecationWarning":null,"Schema":null,"Subresources":null,"AdditionalPrinterColumns":null,"SelectableFields":null}]: must have exactly one version marked as storage version
! * status.storedVersions: Invalid value: null: must have at least one stored version
[1]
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
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid:
! * spec.versions: Invalid value: [{"Name":"v1","Served":true,"Storage":true,"Deprecated":false,"DeprecationWarning":null,"Schema":null,"Subresources":null,"AdditionalPrinterColumns":null,"SelectableFields":null},{"Name":"v1","Served":true,"Storage":true,"Deprecated":false,"DeprecationWarning":null,"Schema":null,"Subresources":null,"AdditionalPrinterColumns":null,"SelectableFields":null}]: must contain unique version names
! * spec.versions: Invalid value: [{"Name":"v1","Served":true,"Storage":true,"Deprecated":false,"DeprecationWarning":null,"Schema":null,"Subresources":null,"AdditionalPrinterColumns":null,"SelectableFields":null},{"Name":"v1","Served":true,"Storage":true,"Deprecated":false,"DeprecationWarning":null,"Schema":null,"Subresources":null,"AdditionalPrinterColumns":null,"SelectableFields":null}]: must have exactly one version marked as storage version
! * status.storedVersions: Invalid value: ["v1"]: must have the storage version v1
[1]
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
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.versions[0].schema.openAPIV3Schema: Required value
[1]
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
>       openAPIV3Schema: {properties: {spec: {type: object}}}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.validation.openAPIV3Schema.type: Required value: must not be empty at the root
[1]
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
>       openAPIV3Schema: {type: string}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.validation.openAPIV3Schema.type: Invalid value: "string": must be object at the root
[1]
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
>       openAPIV3Schema: {type: object, properties: {spec: {description: x}}}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.validation.openAPIV3Schema.properties[spec].type: Required value: must not be empty for specified object fields
[1]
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
>       openAPIV3Schema: {type: object, properties: {spec: {type: int}}}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.validation.openAPIV3Schema.properties[spec].type: Unsupported value: "int": supported values: "array", "boolean", "integer", "number", "object", "string"
[1]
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
>       openAPIV3Schema: {type: object, properties: {spec: {type: array}}}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.validation.openAPIV3Schema.properties[spec].items: Required value: must be specified
[1]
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
>       openAPIV3Schema: {type: object, properties: {spec: {type: integer, default: x}}}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.validation.openAPIV3Schema.properties[spec].default: Invalid value: "string":  in body must be of type integer: "string"
[1]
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
>       openAPIV3Schema: {type: object, properties: {spec: {type: string, pattern: "("}}}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.validation.openAPIV3Schema.properties[spec].pattern: Invalid value: "(": must be a valid regular expression, but isn't: error parsing regexp: missing closing ): `(`
[1]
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
>       openAPIV3Schema: {type: object, properties: {spec: {type: integer, minimun: 1}}}
> EOF
! Error from server (BadRequest): error when creating "STDIN": CustomResourceDefinition in version "v1" cannot be handled as a CustomResourceDefinition: strict decoding error: unknown field "spec.versions[0].schema.openAPIV3Schema.properties.spec.minimun"
[1]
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
>       openAPIV3Schema: {type: object, properties: {spec: {type: array, uniqueItems: true, items: {type: string}}}}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.validation.openAPIV3Schema.properties[spec].uniqueItems: Forbidden: uniqueItems cannot be set to true since the runtime complexity becomes quadratic
[1]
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
>       openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {a: {type: string}}, additionalProperties: {type: string}}}}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid: spec.validation.openAPIV3Schema.properties[spec].additionalProperties: Forbidden: additionalProperties and properties are mutual exclusive
[1]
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
>       openAPIV3Schema: {type: object, properties: {spec: {type: object, required: true}}}
> EOF
! Error from server (BadRequest): error when creating "STDIN": CustomResourceDefinition in version "v1" cannot be handled as a CustomResourceDefinition: json: cannot unmarshal bool into Go struct field JSONSchemaProps.spec.versions.schema.openAPIV3Schema.properties.required of type []string
[1]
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
>     additionalPrinterColumns: [{name: Size, type: int, jsonPath: spec.size}]
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid:
! * spec.additionalPrinterColumns[0].type: Invalid value: "int": must be one of boolean,date,integer,number,string
! * spec.additionalPrinterColumns[0].JSONPath: Invalid value: "spec.size": must be a simple json path starting with .
[1]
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
>     subresources: {scale: {specReplicasPath: .size}}
> EOF
! The CustomResourceDefinition "websites.example.com" is invalid:
! * spec.subresources.scale.specReplicasPath: Invalid value: ".size": should be a json path under .spec
! * spec.subresources.scale.statusReplicasPath: Required value
[1]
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
$ kubectl patch crd websites.example.com --type=merge -p '{"spec":{"scope":"Cluster"}}'
! The CustomResourceDefinition "websites.example.com" is invalid: spec.scope: Invalid value: "Cluster": field is immutable
[1]
$ kubectl patch crd websites.example.com --type=json -p '[{"op":"replace","path":"/spec/versions/0/name","value":"v2"}]'
! The CustomResourceDefinition "websites.example.com" is invalid: status.storedVersions[0]: Invalid value: "v1": missing from spec.versions; v1 was previously a storage version, and must remain in spec.versions until a storage migration ensures no data remains persisted in v1 and removes v1 from status.storedVersions
[1]
# A name that is taken leaves the newcomer unserved, until it is free.
$ kubectl apply -f - <<'EOF'
> apiVersion: apiextensions.k8s.io/v1
> kind: CustomResourceDefinition
> metadata:
>   name: sites.example.com
> spec:
>   group: example.com
>   scope: Namespaced
>   names: {plural: sites, kind: Website}
>   versions:
>   - name: v1
>     served: true
>     storage: true
>     schema:
>       openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
> EOF
| customresourcedefinition.apiextensions.k8s.io/sites.example.com created
$ sleep 3
$ kubectl get crd sites.example.com -o jsonpath='{.status}'
| {"acceptedNames":{"kind":"","plural":"sites"},"conditions":[{"lastTransitionTime":"<time>","message":"\"WebsiteList\" is already in use","reason":"ListKindConflict","status":"False","type":"NamesAccepted"},{"lastTransitionTime":"<time>","message":"not all names are accepted","reason":"NotAccepted","status":"False","type":"Established"}],"storedVersions":["v1"]}
$ kubectl get sites
! error: the server doesn't have a resource type "sites"
[1]
$ kubectl delete crd websites.example.com
| customresourcedefinition.apiextensions.k8s.io "websites.example.com" deleted
$ sleep 3
$ kubectl get crd sites.example.com -o jsonpath='{.status}'
| {"acceptedNames":{"kind":"Website","listKind":"WebsiteList","plural":"sites","singular":"website"},"conditions":[{"lastTransitionTime":"<time>","message":"no conflicts found","reason":"NoConflicts","status":"True","type":"NamesAccepted"},{"lastTransitionTime":"<time>","message":"the initial names have been accepted","reason":"InitialNamesAccepted","status":"True","type":"Established"}],"storedVersions":["v1"]}
$ kubectl get sites
! No resources found in default namespace.
