# Six pieces of work of 5 seconds each, two at a time.
kubectl apply -f - <<EOF
apiVersion: batch/v1
kind: Job
metadata:
  name: work
spec:
  completions: 6
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
      - name: work
        image: busybox:1.37
        command: [sleep, "5"]
EOF
