# The generators of the kinds beyond workloads and Services write the same manifests.
$ kubectl create job j --image=busybox --dry-run=client -o yaml -- echo hi
| apiVersion: batch/v1
| kind: Job
| metadata:
|   name: j
| spec:
|   template:
|     metadata: {}
|     spec:
|       containers:
|       - command:
|         - echo
|         - hi
|         image: busybox
|         name: j
|         resources: {}
|       restartPolicy: Never
| status: {}
$ kubectl create cronjob cj --image=busybox --schedule='*/1 * * * *' --dry-run=client -o yaml -- echo hi
| apiVersion: batch/v1
| kind: CronJob
| metadata:
|   name: cj
| spec:
|   jobTemplate:
|     metadata:
|       name: cj
|     spec:
|       template:
|         metadata: {}
|         spec:
|           containers:
|           - command:
|             - echo
|             - hi
|             image: busybox
|             name: cj
|             resources: {}
|           restartPolicy: OnFailure
|   schedule: '*/1 * * * *'
| status: {}
$ kubectl create job j
! error: either --image or --from must be specified
[1]
$ kubectl create cronjob j
! error: required flag(s) "image", "schedule" not set
[1]
$ kubectl create quota q --hard=cpu=1,memory=1024Mi,pods=2 --scopes=BestEffort --dry-run=client -o yaml
| apiVersion: v1
| kind: ResourceQuota
| metadata:
|   name: q
| spec:
|   hard:
|     cpu: "1"
|     memory: 1Gi
|     pods: "2"
|   scopes:
|   - BestEffort
| status: {}
$ kubectl create quota q --hard=cpu
! error: Invalid argument syntax cpu, expected <resource>=<value>
[1]
$ kubectl create ingress i --class=nginx --rule='a.com/x*=web:80,tls=cert' --rule='a.com/y=web:http' --rule='/=b:80,tls' --annotation a=b --default-backend=d:80 --dry-run=client -o yaml
| apiVersion: networking.k8s.io/v1
| kind: Ingress
| metadata:
|   annotations:
|     a: b
|   name: i
| spec:
|   defaultBackend:
|     service:
|       name: d
|       port:
|         number: 80
|   ingressClassName: nginx
|   rules:
|   - host: a.com
|     http:
|       paths:
|       - backend:
|           service:
|             name: web
|             port:
|               number: 80
|         path: /x
|         pathType: Prefix
|       - backend:
|           service:
|             name: web
|             port:
|               name: http
|         path: /y
|         pathType: Exact
|   - http:
|       paths:
|       - backend:
|           service:
|             name: b
|             port:
|               number: 80
|         path: /
|         pathType: Exact
|   tls:
|   - hosts:
|     - a.com
|     secretName: cert
| status:
|   loadBalancer: {}
$ kubectl create ingress i --rule=foo
! error: rule foo is invalid and should be in format host/path=svcname:svcport[,tls[=secret]]
[1]
$ kubectl create role r --verb=get,list --resource=pods,deploy,pods/log --resource-name=x --dry-run=client -o yaml
| apiVersion: rbac.authorization.k8s.io/v1
| kind: Role
| metadata:
|   name: r
| rules:
| - apiGroups:
|   - ""
|   resourceNames:
|   - x
|   resources:
|   - pods
|   - pods/log
|   verbs:
|   - get
|   - list
| - apiGroups:
|   - apps
|   resourceNames:
|   - x
|   resources:
|   - deployments
|   verbs:
|   - get
|   - list
$ kubectl create role r --verb=foo --resource=pods
| role.rbac.authorization.k8s.io/r created
! Warning: 'foo' is not a standard resource verb
$ kubectl create role r --verb=get --resource=pods
! Error from server (AlreadyExists): roles.rbac.authorization.k8s.io "r" already exists
[1]
$ kubectl create clusterrole r --verb='get,*' --resource='*' --dry-run=client -o yaml
| apiVersion: rbac.authorization.k8s.io/v1
| kind: ClusterRole
| metadata:
|   name: r
| rules:
| - apiGroups:
|   - ""
|   resources:
|   - '*'
|   verbs:
|   - '*'
$ kubectl create rolebinding b --role=r --user=u --group=g --serviceaccount=default:s --dry-run=client -o yaml
| apiVersion: rbac.authorization.k8s.io/v1
| kind: RoleBinding
| metadata:
|   name: b
| roleRef:
|   apiGroup: rbac.authorization.k8s.io
|   kind: Role
|   name: r
| subjects:
| - apiGroup: rbac.authorization.k8s.io
|   kind: User
|   name: u
| - apiGroup: rbac.authorization.k8s.io
|   kind: Group
|   name: g
| - kind: ServiceAccount
|   name: s
|   namespace: default
$ kubectl create rolebinding b
! error: exactly one of clusterrole or role must be specified
[1]
$ kubectl create clusterrolebinding b --clusterrole=r --dry-run=client -o yaml
| apiVersion: rbac.authorization.k8s.io/v1
| kind: ClusterRoleBinding
| metadata:
|   name: b
| roleRef:
|   apiGroup: rbac.authorization.k8s.io
|   kind: ClusterRole
|   name: r
$ kubectl create pdb p --selector=app=web --min-available=50% --dry-run=client -o yaml
| apiVersion: policy/v1
| kind: PodDisruptionBudget
| metadata:
|   name: p
| spec:
|   minAvailable: 50%
|   selector:
|     matchLabels:
|       app: web
| status:
|   currentHealthy: 0
|   desiredHealthy: 0
|   disruptionsAllowed: 0
|   expectedPods: 0
$ kubectl create pdb p --selector=app=web
! error: one of min-available or max-unavailable must be specified
[1]
$ kubectl create priorityclass p --value=10 --description=hi --dry-run=client -o yaml
| apiVersion: scheduling.k8s.io/v1
| description: hi
| kind: PriorityClass
| metadata:
|   name: p
| preemptionPolicy: PreemptLowerPriority
| value: 10
