# Room for four pods, and a Deployment that takes three.
kubectl create quota team --hard=pods=4
kubectl create deployment web --image=nginx:1.27 --replicas=3
sleep 5
