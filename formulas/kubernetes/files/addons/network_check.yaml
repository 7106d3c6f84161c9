{%- from 'kubernetes/versions.jinja' import pause_image with context -%}
# An idle pod on each node, from whose network a run checks that Services answer.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: network-check, namespace: kube-system}
spec:
  selector: {matchLabels: {k8s-app: network-check}}
  updateStrategy: {rollingUpdate: {maxUnavailable: 100%}}
  template:
    metadata: {labels: {k8s-app: network-check}}
    spec:
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      terminationGracePeriodSeconds: 1
      tolerations: [{operator: Exists}]
      containers:
        - name: pause
          image: {{ pause_image | json }}
          securityContext:
            runAsUser: 65535
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
