# A small shop: three workloads of three kinds, and a Service for each.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
spec:
  replicas: 3
  selector:
    matchLabels: {app: shop, tier: storefront}
  template:
    metadata:
      labels: {app: shop, tier: storefront}
    spec:
      containers:
        - name: site
          image: nginx:1.27
          ports:
            - {name: http, containerPort: 80}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: storefront
spec:
  type: NodePort
  selector: {app: shop, tier: storefront}
  ports:
    - {port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: basket
spec:
  replicas: 2
  selector:
    matchExpressions:
      - {key: tier, operator: In, values: [basket]}
  template:
    metadata:
      labels: {app: shop, tier: basket}
    spec:
      containers:
        - name: cache
          image: redis:7
          env:
            - {name: GREETING, value: "it's $HOME, and `quoted`"}
---
apiVersion: v1
kind: Service
metadata:
  name: basket
spec:
  selector: {tier: basket}
  ports:
    - port: 6379
---
apiVersion: v1
kind: ReplicationController
metadata:
  name: ledger
spec:
  selector: {tier: ledger}
  template:
    metadata:
      labels: {app: shop, tier: ledger}
    spec:
      containers:
        - name: database
          image: postgres:17
          env:
            - { name: POSTGRES_PASSWORD, value: example }
---
apiVersion: v1
kind: Service
metadata:
  name: ledger
spec:
  clusterIP: None
  selector: {tier: ledger}
  ports:
    - port: 5432
