# The tracking finalizer keeps a finished pod until the Job controller has counted it, however long that is away.
$ kubectl apply -f - <<EOF
> apiVersion: batch/v1
> kind: Job
> metadata: {name: work}
> spec:
>   template:
>     spec:
>       restartPolicy: Never
>       terminationGracePeriodSeconds: 1
>       containers:
>       - {name: main, image: "busybox:1.36", command: [sh, -c, "sleep 8"]}
> EOF
| job.batch/work created
$ sleep 4
$ sim manager stop
$ sleep 9
$ kubectl delete pods --all --wait=false
| pod "work-<id>" deleted from default namespace
$ sleep 1
$ kubectl get pods -o custom-columns=PHASE:.status.phase,OWNER:.metadata.ownerReferences[0].name,FINALIZERS:.metadata.finalizers | sort
| PHASE  OWNER  FINALIZERS
| Succeeded  work  [batch.kubernetes.io/job-tracking]
$ kubectl get job work -o custom-columns=ACTIVE:.status.active,TERMINATING:.status.terminating,SUCCEEDED:.status.succeeded,FAILED:.status.failed
| ACTIVE  TERMINATING  SUCCEEDED  FAILED
| 1  0  <none>  <none>
$ sim manager start
$ sleep 12
$ kubectl get job work -o custom-columns=ACTIVE:.status.active,TERMINATING:.status.terminating,SUCCEEDED:.status.succeeded,FAILED:.status.failed
| ACTIVE  TERMINATING  SUCCEEDED  FAILED
| <none>  0  1  <none>
$ kubectl get pods
! No resources found in default namespace.
$ kubectl get jobs
| NAME  STATUS  COMPLETIONS  DURATION  AGE
| work  Complete  1/1  <age>  <age>
