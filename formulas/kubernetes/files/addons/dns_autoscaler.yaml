# Scales CoreDNS with the number of nodes and cores.
apiVersion: v1
kind: ServiceAccount
metadata: {name: dns-autoscaler, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: dns-autoscaler}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: dns-autoscaler, namespace: kube-system}
rules:
  - {apiGroups: [apps], resources: [deployments/scale], resourceNames: [coredns], verbs: [get, update]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [dns-autoscaler], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: dns-autoscaler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: dns-autoscaler}
subjects: [{kind: ServiceAccount, name: dns-autoscaler, namespace: kube-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: dns-autoscaler, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: dns-autoscaler}
subjects: [{kind: ServiceAccount, name: dns-autoscaler, namespace: kube-system}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: dns-autoscaler, namespace: kube-system}
data:
  linear: {{ addon.linear | json | json }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dns-autoscaler, namespace: kube-system}
spec:
  selector: {matchLabels: {k8s-app: dns-autoscaler}}
  template:
    metadata: {labels: {k8s-app: dns-autoscaler}}
    spec:
      serviceAccountName: dns-autoscaler
      priorityClassName: system-cluster-critical
      tolerations: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
      containers:
        - name: autoscaler
          image: {{ addon.image | json }}
          command: [/cluster-proportional-autoscaler, --namespace=kube-system, --configmap=dns-autoscaler, --target=deployment/coredns]
          resources: {requests: {cpu: 20m, memory: 10Mi}}
          securityContext:
            runAsUser: 65534
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
