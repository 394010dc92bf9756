# A Job whose pod fits no node is Running all the same, and its deadline counts the wait.
$ kubectl patch node node-1 -p '{"spec":{"taints":[{"key":"busy","effect":"NoSchedule"}]}}'
| node/node-1 patched
$ kubectl patch node node-2 -p '{"spec":{"taints":[{"key":"busy","effect":"NoSchedule"}]}}'
| node/node-2 patched
$ kubectl patch node node-3 -p '{"spec":{"taints":[{"key":"busy","effect":"NoSchedule"}]}}'
| node/node-3 patched
$ kubectl apply -f - <<EOF
> apiVersion: batch/v1
> kind: Job
> metadata: {name: work}
> spec:
>   activeDeadlineSeconds: 8
>   template:
>     spec:
>       restartPolicy: Never
>       terminationGracePeriodSeconds: 1
>       containers:
>       - {name: main, image: "busybox:1.36", command: [sh, -c, "exit 0"]}
> EOF
| job.batch/work created
$ sleep 4
$ kubectl get jobs
| NAME  STATUS  COMPLETIONS  DURATION  AGE
| work  Running  0/1  <age>  <age>
$ kubectl get pods
| NAME  READY  STATUS  RESTARTS  AGE
| work-<id>  0/1  Pending  0  <age>
$ sleep 9
$ kubectl get jobs
| NAME  STATUS  COMPLETIONS  DURATION  AGE
| work  Failed  0/1  <age>  <age>
$ kubectl get pods
! No resources found in default namespace.
$ kubectl get job work -o custom-columns=ACTIVE:.status.active,TERMINATING:.status.terminating,SUCCEEDED:.status.succeeded,FAILED:.status.failed
| ACTIVE  TERMINATING  SUCCEEDED  FAILED
| <none>  0  <none>  1
$ kubectl get job work -o jsonpath='{range .status.conditions[*]}{.type}={.status} {.reason}: {.message}{"\n"}{end}'
| FailureTarget=True DeadlineExceeded: Job was active longer than specified deadline
| Failed=True DeadlineExceeded: Job was active longer than specified deadline
