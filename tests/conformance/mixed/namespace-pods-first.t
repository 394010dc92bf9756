# While a pod is left in a deleted namespace, nothing else in it is deleted. Its quota, limits and accounts are described first.
$ kubectl create namespace shop
| namespace/shop created
$ sleep 3
$ kubectl create quota team -n shop --hard=pods=5,limits.memory=1Gi,count/configmaps=2,services.loadbalancers=0
| resourcequota/team created
$ kubectl apply -n shop -f - <<EOF
> apiVersion: v1
> kind: LimitRange
> metadata: {name: sizes}
> spec: {limits: [{type: Container, max: {memory: 512Mi}}]}
> ---
> apiVersion: v1
> kind: ServiceAccount
> metadata: {name: quiet}
> automountServiceAccountToken: false
> imagePullSecrets: [{name: registry}]
> EOF
| limitrange/sizes created
| serviceaccount/quiet created
$ sleep 3
$ kubectl apply -n shop -f - <<EOF
> apiVersion: v1
> kind: Pod
> metadata: {name: held, finalizers: [example.com/hold]}
> spec: {serviceAccountName: quiet, terminationGracePeriodSeconds: 1, containers: [{name: main, image: "nginx:1.27"}]}
> EOF
| pod/held created
$ kubectl get pod held -n shop -o jsonpath='{.metadata.annotations.kubernetes\.io/limit-ranger} {.spec.imagePullSecrets} [{.spec.volumes}]'
| LimitRanger plugin set: memory request for container main; memory limit for container main [{"name":"registry"}] []
$ kubectl create configmap settings -n shop
| configmap/settings created
$ kubectl create configmap more -n shop
! error: failed to create configmap: configmaps "more" is forbidden: exceeded quota: team, requested: count/configmaps=1, used: count/configmaps=2, limited: count/configmaps=2
[1]
$ kubectl create service loadbalancer web --tcp=80 -n shop
! error: failed to create LoadBalancer service: services "web" is forbidden: exceeded quota: team, requested: services.loadbalancers=1, used: services.loadbalancers=0, limited: services.loadbalancers=0
[1]
$ kubectl create token nobody -n shop
! error: failed to create token: serviceaccounts "nobody" not found
[1]
$ kubectl create token quiet -n shop --duration=1m
! error: failed to create token: TokenRequest.authentication.k8s.io "" is invalid: spec.expirationSeconds: Invalid value: 60: may not specify a duration less than 10 minutes
[1]
$ sleep 3
$ kubectl get quota -n shop
| NAME  REQUEST  LIMIT  AGE
| team  count/configmaps: 2/2, pods: 1/5, services.loadbalancers: 0/0  limits.memory: 512Mi/1Gi  <age>
$ kubectl describe limitrange sizes -n shop
| Name:  sizes
| Namespace:  shop
| Type  Resource  Min  Max  Default Request  Default Limit  Max Limit/Request Ratio
| ----  --------  ---  ---  ---------------  -------------  -----------------------
| Container  memory  -  512Mi  512Mi  512Mi  -
$ kubectl describe serviceaccount quiet -n shop
| Name:  quiet
| Namespace:  shop
| Labels:  <none>
| Annotations:  <none>
| Image pull secrets:  registry (not found)
| Mountable secrets:  <none>
| Tokens:  <none>
| Events:  <none>
$ kubectl describe namespace shop
| Name:  shop
| Labels:  kubernetes.io/metadata.name=shop
| Annotations:  <none>
| Status:  Active
|
| Resource Quotas
|   Name:  team
|   Resource  Used  Hard
|   --------  ---  ---
|   count/configmaps  2  2
|   limits.memory  512Mi  1Gi
|   pods  1  5
|   services.loadbalancers  0  0
|
| Resource Limits
|  Type  Resource  Min  Max  Default Request  Default Limit  Max Limit/Request Ratio
|  ----  --------  ---  ---  ---------------  -------------  -----------------------
|  Container  memory  -  512Mi  512Mi  512Mi  -
$ kubectl delete namespace kube-system
! Error from server (Forbidden): namespaces "kube-system" is forbidden: this namespace may not be deleted
[1]
$ kubectl delete namespace shop --wait=false
| namespace "shop" deleted
$ sleep 15
$ kubectl get pods,configmaps -n shop -o name
| pod/held
| configmap/kube-root-ca.crt
| configmap/settings
$ kubectl get namespace shop -o jsonpath='{range .status.conditions[*]}{.type} {.status}: {.message}{"\n"}{end}'
| NamespaceDeletionDiscoveryFailure False: All resources successfully discovered
| NamespaceDeletionGroupVersionParsingFailure False: All legacy kube types successfully parsed
| NamespaceDeletionContentFailure False: All content successfully deleted, may be waiting on finalization
| NamespaceContentRemaining False: All content successfully removed
| NamespaceFinalizersRemaining False: All content-preserving finalizers finished
$ kubectl delete namespace shop --wait=false
| namespace "shop" deleted
$ kubectl patch pod held -n shop --type=merge -p '{"metadata":{"finalizers":null}}'
| pod/held patched
$ sleep 25
$ kubectl get namespace shop
! Error from server (NotFound): namespaces "shop" not found
[1]
