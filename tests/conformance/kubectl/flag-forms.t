# A port may be a list and a selector may use ==. A description shows each role once, and an empty selector.
$ kubectl create deployment web --image=nginx
| deployment.apps/web created
$ kubectl expose deployment web --port=81,443 --target-port=8080
| service/web exposed
$ kubectl get service web -o jsonpath='{.spec.ports}{"\n"}'
| [{"name":"port-1","port":81,"protocol":"TCP","targetPort":8080},{"name":"port-2","port":443,"protocol":"TCP","targetPort":8080}]
$ kubectl set selector service web 'app==other' -o jsonpath='{.spec.selector}{"\n"}'
| {"app":"other"}
$ kubectl set selector service web 'app in (web)' 2>&1 | grep -c 'not supported on this object'
| 1
$ kubectl create pdb web --selector='app==web' --min-available=50% -o jsonpath='{.spec}{"\n"}'
| {"minAvailable":"50%","selector":{"matchLabels":{"app":"web"}}}
$ kubectl patch pdb web --type=json -p '[{"op":"replace","path":"/spec/selector","value":{}}]'
| poddisruptionbudget.policy/web patched
$ kubectl describe pdb web | grep Selector
| Selector:  <none>
$ kubectl label node node-1 node-role.kubernetes.io/worker= kubernetes.io/role=worker node-role.kubernetes.io/db=
| node/node-1 labeled
$ kubectl describe node node-1 | grep Roles
| Roles:  db,worker
