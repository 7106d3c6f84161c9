# What the parts of the cluster may do, beyond Kubernetes' own roles.
{%- for role, kind, subject in [
  ('system:kubelet-api-admin', 'User', 'kube-apiserver-kubelet-client'),
  ('system:node-proxier', 'Group', 'system:nodes'),
  ('system:node-bootstrapper', 'Group', 'system:bootstrappers'),
  ('system:certificates.k8s.io:certificatesigningrequests:selfnodeclient', 'Group', 'system:nodes'),
] %}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gosalt:{{ role.split(':') | last }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "{{ role }}"}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: {{ kind }}, name: "{{ subject }}"}
{%- endfor %}
