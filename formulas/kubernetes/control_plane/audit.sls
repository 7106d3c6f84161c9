{#- Who did what, without the objects themselves, and without what the cluster's own parts do all the time. #}
{%- from 'kubernetes/map.jinja' import kubernetes with context %}

include:
  - kubernetes.pki

{%- load_yaml as rules %}
- {level: None, nonResourceURLs: [/healthz*, /livez*, /readyz*, /version]}
- {level: None, resources: [{group: coordination.k8s.io, resources: [leases]}], verbs: [get, update]}
- {level: Metadata, resources: [{group: '', resources: [secrets]}]}
- level: None
  users: ['system:apiserver', 'system:kube-controller-manager', 'system:kube-proxy', 'system:kube-scheduler']
  verbs: [get, list, watch]
- {level: None, userGroups: ['system:nodes'], verbs: [get, list, watch]}
- {level: Metadata}
{%- endload %}

audit_policy:
  file.serialize:
    - name: /etc/kubernetes/audit.yaml
    - serializer: yaml
    - mode: '0644'
    - dataset:
        apiVersion: audit.k8s.io/v1
        kind: Policy
        omitStages: [RequestReceived]
        rules: {{ (kubernetes.control_plane.audit.rules + rules) | json }}
    - require:
      - file: pki_folder
