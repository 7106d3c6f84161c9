# A Deployment behind a Service, and a pod that calls it. Labels on the nodes say where each runs.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {web: here}
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: localhost/busybox:1
          args: ['mkdir /www; echo hello >/www/index.html; exec httpd -f -h /www']
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{port: 80}]
---
apiVersion: v1
kind: Pod
metadata: {name: client}
spec:
  nodeSelector: {client: here}
  terminationGracePeriodSeconds: 1
  containers:
    - name: client
      image: localhost/busybox:1
      args: [exec sleep 2147483647]
