# A Job's pod that is deleted in mid-run counts as a failure at once, and is replaced after the back-off.
$ kubectl apply -f - <<EOF
> apiVersion: batch/v1
> kind: Job
> metadata: {name: work}
> spec:
>   template:
>     spec:
>       restartPolicy: Never
>       terminationGracePeriodSeconds: 30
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
| <none>  1  <none>  1
$ kubectl get pods -o custom-columns=PHASE:.status.phase,OWNER:.metadata.ownerReferences[0].name,FINALIZERS:.metadata.finalizers | sort
| PHASE  OWNER  FINALIZERS
| Running  work  <none>
$ sleep 12
$ kubectl get job work -o custom-columns=ACTIVE:.status.active,TERMINATING:.status.terminating,SUCCEEDED:.status.succeeded,FAILED:.status.failed
| ACTIVE  TERMINATING  SUCCEEDED  FAILED
| 1  1  <none>  1
$ kubectl get pods
| NAME  READY  STATUS  RESTARTS  AGE
| work-<id>  1/1  Running  0  <age>
| work-<id>  1/1  Terminating  0  <age>
