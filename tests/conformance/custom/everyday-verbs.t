# A custom kind takes labels, diffs and dry runs, and counts against a quota, as any other does.
$ cat > both.yaml <<'EOF'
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
>         properties:
>           spec:
>             type: object
>             properties:
>               size: {type: integer, default: 1}
>               hosts: {type: array, items: {type: string}}
> ---
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: shop}
> spec: {hosts: [a, b]}
> EOF
$ kubectl apply -f both.yaml
| customresourcedefinition.apiextensions.k8s.io/websites.example.com created
! error: resource mapping not found for name: "shop" namespace: "" from "both.yaml": no matches for kind "Website" in version "example.com/v1"
! ensure CRDs are installed first
[1]
$ sleep 3
$ kubectl apply -f both.yaml
| customresourcedefinition.apiextensions.k8s.io/websites.example.com unchanged
| website.example.com/shop created
$ kubectl apply -f both.yaml
| customresourcedefinition.apiextensions.k8s.io/websites.example.com unchanged
| website.example.com/shop unchanged
$ kubectl diff -f both.yaml
$ kubectl label website shop tier=free
| website.example.com/shop labeled
$ kubectl annotate website shop note=hello
| website.example.com/shop annotated
$ kubectl get websites -l tier=free --show-labels
| NAME  AGE  LABELS
| shop  <age>  tier=free
$ kubectl patch website shop --type=json -p '[{"op":"remove","path":"/spec/hosts/0"}]'
| website.example.com/shop patched
$ kubectl diff -f both.yaml | grep '^[-+] '
| -  generation: 2
| +  generation: 3
| +  - a
$ kubectl patch website shop --type=merge -p '{"spec":{"size":null}}' --dry-run=server -o jsonpath='{.spec}'
| {"hosts":["b"],"size":1}
$ kubectl scale website shop --replicas=2
! Error from server (NotFound): websites.example.com "shop" not found
[1]
$ kubectl describe crd websites.example.com | grep -E '^(Name|Kind|  Scope|  Group|    Plural):'
| Name:  websites.example.com
| Kind:  CustomResourceDefinition
|   Group:  example.com
|     Plural:  websites
|   Scope:  Namespaced
|     Plural:  websites
$ kubectl create quota sites --hard=count/websites.example.com=1
| resourcequota/sites created
# The quota controller looks for new kinds every 30 seconds.
$ sleep 40
$ kubectl describe quota sites
| Name:  sites
| Namespace:  default
| Resource  Used  Hard
| --------  ----  ----
| count/websites.example.com  1  1
$ kubectl create -f - <<'EOF'
> apiVersion: example.com/v1
> kind: Website
> metadata: {name: blog}
> EOF
! Error from server (Forbidden): error when creating "STDIN": websites.example.com "blog" is forbidden: exceeded quota: sites, requested: count/websites.example.com=1, used: count/websites.example.com=1, limited: count/websites.example.com=1
[1]
$ kubectl delete websites --all
| website.example.com "shop" deleted from default namespace
$ sleep 3
$ kubectl get quota sites -o jsonpath='{.status.used}'
| {"count/websites.example.com":"0"}
