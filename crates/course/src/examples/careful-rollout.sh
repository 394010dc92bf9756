# The same slow server. The probe keeps requests away until it answers,
# and the sleep keeps it answering until the proxy has dropped it.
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
        readinessProbe:
          httpGet:
            path: /
            port: 80
          periodSeconds: 1
        lifecycle:
          preStop:
            sleep:
              seconds: 2
EOF
kubectl expose deployment web --port=80
sleep 10
sim traffic web 20
