# A pod's field selector takes spec.host for spec.nodeName, and reads status.podIPs as empty.
$ kubectl run web --image=nginx
| pod/web created
$ sleep 5
$ kubectl get pods -o name --field-selector spec.host=$(kubectl get pod web -o jsonpath='{.spec.nodeName}')
| pod/web
$ kubectl get pods -o name --field-selector spec.host=elsewhere
$ kubectl get pods --field-selector status.podIPs=$(kubectl get pod web -o jsonpath='{.status.podIP}')
! No resources found in default namespace.
$ kubectl get pods -o name --field-selector status.podIPs=
| pod/web
