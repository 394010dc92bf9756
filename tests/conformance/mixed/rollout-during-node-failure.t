# A rollout finishes though a node is silent. Its old pods there stay Terminating until the node is back.
$ kubectl cordon node-2 node-3
| node/node-2 cordoned
| node/node-3 cordoned
$ kubectl create deployment web --image=nginx:1.27 --replicas=2
| deployment.apps/web created
$ sleep 8
$ kubectl cordon node-1
| node/node-1 cordoned
$ kubectl uncordon node-2
| node/node-2 uncordoned
$ sim node node-1 down
$ kubectl set image deployment/web nginx=nginx:1.28
| deployment.apps/web image updated
$ kubectl rollout status deployment/web | tail -1
| deployment "web" successfully rolled out
$ sleep 5
$ kubectl get deployment web
| NAME  READY  UP-TO-DATE  AVAILABLE  AGE
| web  2/2  2  2  <age>
$ kubectl get pods -o custom-columns=NAME:.metadata.name,IMAGE:.spec.containers[0].image,NODE:.spec.nodeName,DELETED:.metadata.deletionTimestamp
| NAME  IMAGE  NODE  DELETED
| web-<hash>-<id>  nginx:1.27  node-1  <time>
| web-<hash>-<id>  nginx:1.27  node-1  <time>
| web-<hash>-<id>  nginx:1.28  node-2  <none>
| web-<hash>-<id>  nginx:1.28  node-2  <none>
$ sim node node-1 up
$ sleep 12
$ kubectl get pods -o custom-columns=NAME:.metadata.name,IMAGE:.spec.containers[0].image,NODE:.spec.nodeName,DELETED:.metadata.deletionTimestamp
| NAME  IMAGE  NODE  DELETED
| web-<hash>-<id>  nginx:1.28  node-2  <none>
| web-<hash>-<id>  nginx:1.28  node-2  <none>
