# Each request costs 20 ms of CPU, so 5 a second keep one pod at half of what it asks for.
kubectl apply -f - <<EOF
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
      annotations:
        setpoint.dev/cpu-per-request: 20ms
    spec:
      containers:
      - name: web
        image: nginx:1.27
        resources:
          requests:
            cpu: 200m
EOF
kubectl autoscale deployment web --min=1 --max=6 --cpu=60%
kubectl expose deployment web --port=80
sleep 4
sim traffic web 5
# The first measurements take a while.
sleep 60
