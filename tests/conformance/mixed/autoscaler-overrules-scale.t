# An autoscaler puts the count back within its bounds, with or without metrics, and leaves a count of zero alone.
$ kubectl create deployment web --image=nginx:1.27
| deployment.apps/web created
$ kubectl autoscale deployment web --min=2 --max=3 --cpu=50%
| horizontalpodautoscaler.autoscaling/web autoscaled
$ sleep 19
$ kubectl get deployment web -o jsonpath='{.spec.replicas}'
| 2
$ kubectl scale deployment web --replicas=5
| deployment.apps/web scaled
$ sleep 15
$ kubectl get deployment web -o jsonpath='{.spec.replicas}'
| 3
$ kubectl get events --field-selector reason=SuccessfulRescale -o custom-columns=MESSAGE:.message
| MESSAGE
| New size: 2; reason: Current number of replicas below Spec.MinReplicas
| New size: 3; reason: Current number of replicas above Spec.MaxReplicas
$ kubectl scale deployment web --replicas=0
| deployment.apps/web scaled
$ sleep 17
$ kubectl get hpa
| NAME  REFERENCE  TARGETS  MINPODS  MAXPODS  REPLICAS  AGE
| web  Deployment/web  cpu: <unknown>/50%  2  3  0  <age>
$ kubectl get hpa web -o jsonpath='{range .status.conditions[*]}{.type}={.status} {.reason}: {.message}{"\n"}{end}'
| AbleToScale=True SucceededGetScale: the HPA controller was able to get the target's current scale
| ScalingActive=False ScalingDisabled: scaling is disabled since the replica count of the target is zero
