# A suspended Indexed Job keeps the indexes that it has finished, and runs only the others when resumed.
$ kubectl apply -f - <<EOF
> apiVersion: batch/v1
> kind: Job
> metadata: {name: work}
> spec:
>   completionMode: Indexed
>   completions: 2
>   parallelism: 1
>   template:
>     spec:
>       restartPolicy: Never
>       terminationGracePeriodSeconds: 1
>       containers:
>       - {name: main, image: "busybox:1.36", command: [sh, -c, "sleep 8"]}
> EOF
| job.batch/work created
$ sleep 15
$ kubectl patch job work -p '{"spec":{"suspend":true}}'
| job.batch/work patched
$ sleep 5
$ kubectl get pods
| NAME  READY  STATUS  RESTARTS  AGE
| work-0-<id>  0/1  Completed  0  <age>
$ kubectl get job work -o custom-columns=ACTIVE:.status.active,TERMINATING:.status.terminating,SUCCEEDED:.status.succeeded,FAILED:.status.failed
| ACTIVE  TERMINATING  SUCCEEDED  FAILED
| <none>  0  1  <none>
$ kubectl get job work -o jsonpath='{.status.completedIndexes}'
| 0
$ kubectl patch job work -p '{"spec":{"suspend":false}}'
| job.batch/work patched
$ sleep 5
$ kubectl get pods
| NAME  READY  STATUS  RESTARTS  AGE
| work-0-<id>  0/1  Completed  0  <age>
| work-1-<id>  1/1  Running  0  <age>
$ kubectl get job work -o custom-columns=ACTIVE:.status.active,TERMINATING:.status.terminating,SUCCEEDED:.status.succeeded,FAILED:.status.failed
| ACTIVE  TERMINATING  SUCCEEDED  FAILED
| 1  0  1  <none>
$ kubectl get events --field-selector involvedObject.kind=Job -o custom-columns=REASON:.reason --no-headers | sort | uniq -c
|       1 Resumed
|       3 SuccessfulCreate
|       1 SuccessfulDelete
|       1 Suspended
