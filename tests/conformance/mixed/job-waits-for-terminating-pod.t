# With podReplacementPolicy Failed, a deleted pod is neither counted nor replaced until it has stopped.
$ kubectl apply -f - <<EOF
> apiVersion: batch/v1
> kind: Job
> metadata: {name: work}
> spec:
>   podReplacementPolicy: Failed
>   backoffLimit: 0
>   template:
>     spec:
>       restartPolicy: Never
>       terminationGracePeriodSeconds: 8
>       containers:
>       - {name: main, image: "busybox:1.36", command: [sh, -c, "sleep 3600"]}
> EOF
| job.batch/work created
$ sleep 5
$ kubectl delete pods --all --wait=false
| pod "work-<id>" deleted from default namespace
$ sleep 4
$ kubectl get job work -o custom-columns=ACTIVE:.status.active,TERMINATING:.status.terminating,SUCCEEDED:.status.succeeded,FAILED:.status.failed
| ACTIVE  TERMINATING  SUCCEEDED  FAILED
| <none>  1  <none>  <none>
$ kubectl get pods -o custom-columns=PHASE:.status.phase,OWNER:.metadata.ownerReferences[0].name,FINALIZERS:.metadata.finalizers | sort
| PHASE  OWNER  FINALIZERS
| Running  work  [batch.kubernetes.io/job-tracking]
$ sleep 11
$ kubectl get job work -o custom-columns=ACTIVE:.status.active,TERMINATING:.status.terminating,SUCCEEDED:.status.succeeded,FAILED:.status.failed
| ACTIVE  TERMINATING  SUCCEEDED  FAILED
| <none>  0  <none>  1
$ kubectl get job work -o jsonpath='{range .status.conditions[*]}{.type}={.status} {.reason}: {.message}{"\n"}{end}'
| FailureTarget=True BackoffLimitExceeded: Job has reached the specified backoff limit
| Failed=True BackoffLimitExceeded: Job has reached the specified backoff limit
$ kubectl get pods
! No resources found in default namespace.
