# A namespace with a Deployment, whose finalizer nothing will ever remove.
kubectl create namespace shop
kubectl create quota team --hard=pods=4 -n shop
kubectl create deployment web --image=nginx:1.27 --replicas=2 -n shop
kubectl patch deployment web -n shop -p '{"metadata":{"finalizers":["example.com/backup"]}}'
sleep 5
