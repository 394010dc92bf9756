# kubectl refuses flags that contradict each other or make no sense, before it changes anything.
$ kubectl run web --image=nginx
| pod/web created
$ kubectl logs web --tail=-2
! error: --tail must be greater than or equal to -1
[1]
$ kubectl logs web --since=-1s
! error: --since must be greater than 0
[1]
$ kubectl logs web --all-containers -c web
! error: --all-containers=true should not be specified with container name web
[1]
$ kubectl logs web web -c web
! error: only one of -c or an inline [CONTAINER] arg is allowed
[1]
$ kubectl delete pod web --force --grace-period=5
! error: --force and --grace-period greater than 0 cannot be specified together
[1]
$ kubectl delete pod web --force --now
! error: --force and --grace-period greater than 0 cannot be specified together
[1]
$ kubectl taint node node-1 a=b:NoSchedule a=c:NoSchedule
! error: duplicated taints with the same key and effect: {a c NoSchedule <nil>}
! See 'kubectl taint -h' for help and examples
[1]
$ kubectl taint node node-1 a=b:NoSchedule a-
! error: can not both modify and remove the following taint(s) in the same command: a=
[1]
$ kubectl taint node node-1 a=b:NoSchedule a:NoSchedule-
! error: can not both modify and remove the following taint(s) in the same command: a=NoSchedule
[1]
$ kubectl create pdb web --selector=run=web --min-available=lots
! error: invalid format specified for min-available
[1]
$ kubectl create pdb web --selector=run=web --max-unavailable=-1
! error: invalid format specified for max-unavailable
[1]
$ kubectl get pods,pdb -o name
| pod/web
