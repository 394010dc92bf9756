# The server takes 5 seconds to start, and nothing tells Kubernetes so.
kubectl apply -f - <<EOF
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 4
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
      annotations:
        setpoint.dev/startup: 5s
    spec:
      containers:
      - name: web
        image: nginx:1.27
EOF
kubectl expose deployment web --port=80
sleep 10
sim traffic web 20
