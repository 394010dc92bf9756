# Six pods of one CPU each on three nodes of four: there is room to lose a node, but not two.
kubectl apply -f - <<EOF
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 6
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: web
        image: nginx:1.27
        resources:
          requests:
            cpu: 1
EOF
kubectl expose deployment web --port=80
sleep 4
sim traffic web 5
