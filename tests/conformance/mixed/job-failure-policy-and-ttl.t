# An exit code that podFailurePolicy names fails the Job with retries to spare, and a TTL then clears it away.
$ kubectl apply -f - <<EOF
> apiVersion: batch/v1
> kind: Job
> metadata: {name: work}
> spec:
>   podFailurePolicy:
>     rules:
>     - {action: FailJob, onExitCodes: {operator: In, values: [42]}}
>   template:
>     spec:
>       restartPolicy: Never
>       terminationGracePeriodSeconds: 1
>       containers:
>       - {name: main, image: "busybox:1.36", command: [sh, -c, "exit 42"]}
> EOF
| job.batch/work created
$ sleep 7
$ kubectl get job work -o custom-columns=ACTIVE:.status.active,TERMINATING:.status.terminating,SUCCEEDED:.status.succeeded,FAILED:.status.failed
| ACTIVE  TERMINATING  SUCCEEDED  FAILED
| <none>  0  <none>  1
$ kubectl get job work -o jsonpath='{range .status.conditions[*]}{.type}={.status} {.reason}: {.message}{"\n"}{end}'
| Failed=True PodFailurePolicy: Container main for pod default/work-<id> failed with exit code 42 matching FailJob rule at index 0
| FailureTarget=True PodFailurePolicy: Container main for pod default/work-<id> failed with exit code 42 matching FailJob rule at index 0
$ kubectl get pods
| NAME  READY  STATUS  RESTARTS  AGE
| work-<id>  0/1  Error  0  <age>
$ kubectl patch job work -p '{"spec":{"ttlSecondsAfterFinished":1}}'
| job.batch/work patched
$ sleep 5
$ kubectl get jobs,pods
! No resources found in default namespace.
