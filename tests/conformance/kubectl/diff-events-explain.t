# diff, events, explain and a watch report on objects without changing them.
$ kubectl create deployment web --image=nginx:1.27 --replicas=2 --dry-run=client -o yaml | kubectl apply -f -
| deployment.apps/web created
$ sleep 5
$ kubectl create deployment web --image=nginx:1.28 --replicas=3 --dry-run=client -o yaml | kubectl diff -f - | grep -E '^(@@|[-+] )'
| @@ -6,7 +6,7 @@
| -  generation: 1
| +  generation: 2
| @@ -15,7 +15,7 @@
| -  replicas: 2
| +  replicas: 3
| @@ -31,7 +31,7 @@
| -  - image: nginx:1.27
| +  - image: nginx:1.28
$ kubectl create deployment web --image=nginx:1.27 --replicas=2 --dry-run=client -o yaml | kubectl diff -f -
$ kubectl create deployment web --image=nginx:1.27 --replicas=-3 --dry-run=client -o yaml | kubectl diff -f -
! The Deployment "web" is invalid: spec.replicas: Invalid value: -3: must be greater than or equal to 0
[2]
$ kubectl events --for deployment/web
| LAST SEEN  TYPE  REASON  OBJECT  MESSAGE
| <age>  Normal  ScalingReplicaSet  Deployment/web  Scaled up replica set web-<hash> from 0 to 2
$ kubectl events --for deployment/nope
! No events found in default namespace.
$ kubectl events --for web
! error: --for must be in resource/name form
[1]
$ kubectl explain deployment.spec.template.spec.containers.resources | grep '<'
| FIELD: resources <ResourceRequirements>
|   claims	<[]ResourceClaim>
|   limits	<map[string]Quantity>
|   requests	<map[string]Quantity>
$ kubectl explain pod.spec.nope
| KIND:  Pod
| VERSION:  v1
|
! error: field "nope" does not exist
[1]
$ kubectl get deployment web -w --output-watch-events --request-timeout=1s
| EVENT  NAME  READY  UP-TO-DATE  AVAILABLE  AGE
| ADDED  web  2/2  2  2  <age>
$ kubectl get pods,services -w
! error: you may only specify a single resource type
[1]
$ kubectl api-versions | grep -E '^(apps|autoscaling|v1)'
| apps/v1
| autoscaling/v1
| autoscaling/v2
| v1
