# A pod that leaves its Job's selector is released without its finalizer, and replaced at once with no failure counted. Orphaning the rest frees them too.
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
>       - {name: main, image: "busybox:1.36", command: [sh, -c, "sleep 3600"]}
> EOF
| job.batch/work created
$ sleep 4
$ kubectl label pods --all batch.kubernetes.io/controller-uid-
| pod/work-<id> unlabeled
$ sleep 5
$ kubectl get job work -o custom-columns=ACTIVE:.status.active,TERMINATING:.status.terminating,SUCCEEDED:.status.succeeded,FAILED:.status.failed
| ACTIVE  TERMINATING  SUCCEEDED  FAILED
| 1  0  <none>  <none>
$ kubectl get pods -o custom-columns=PHASE:.status.phase,OWNER:.metadata.ownerReferences[0].name,FINALIZERS:.metadata.finalizers | sort
| PHASE  OWNER  FINALIZERS
| Running  <none>  <none>
| Running  work  [batch.kubernetes.io/job-tracking]
$ kubectl delete job work --cascade=orphan
| job.batch "work" deleted from default namespace
$ sleep 4
$ kubectl get pods -o custom-columns=PHASE:.status.phase,OWNER:.metadata.ownerReferences[0].name,FINALIZERS:.metadata.finalizers | sort
| PHASE  OWNER  FINALIZERS
| Running  <none>  <none>
| Running  <none>  <none>
