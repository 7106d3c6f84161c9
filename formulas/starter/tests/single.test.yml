defaults:
  node: single

is a whole cluster, with keys of its own:
  grains: {ip4_interfaces: {lo: [127.0.0.1], eth0: [192.0.2.5], cni0: [10.244.0.1], docker0: [172.17.0.1]}}
  commands: {'awk * /proc/net/route': eth0}
  expect:
    states:
      ca_key: x509.private_key_managed
      kubelet-server_certificate: {subjectAltName: ['DNS:single', 'DNS:localhost', 'IP:127.0.0.1', 'IP:192.0.2.5']}
      addon_bootstrap: false
      vip_service: false
    files:
      /etc/kubernetes/pki/ca.key: {mode: '0600'}
      /etc/kubernetes/pki/etcd.key: {mode: '0600', user: etcd}
      /etc/systemd/system/etcd.service: {contains: ['--listen-peer-urls=https://127.0.0.1:2380', --client-cert-auth=true]}
      /etc/systemd/system/kube-apiserver.service:
        contains: [--anonymous-auth=false, '--authorization-mode=Node,RBAC', --enable-bootstrap-token-auth=false, --encryption-provider-config]
    services:
      etcd: [running, enabled]
      kube-apiserver: [running, enabled]
      kubelet: [running, enabled]

switches add-ons and gives them images:
  set: {_param: {kubernetes_dns_enabled: false, kubernetes_dashboard_enabled: true, kubernetes_dashboard_image: 'registry.example/ui:1'}}
  files: {/etc/kubernetes/addons/dns.yaml: left from an earlier run}
  expect:
    files:
      /etc/kubernetes/addons/dashboard.yaml: {contains: 'image: "registry.example/ui:1"'}
      /etc/kubernetes/addons/dns.yaml: false
      /etc/kubernetes/addons/dns_autoscaler.yaml: false

takes further add-ons, and a pod network among them:
  set:
    _param: {kubernetes_pod_network_enabled: false}
    kubernetes:
      control_plane:
        addons:
          network: {source: 'https://mirror.example/network.yaml', hash: 'https://mirror.example/SHA256SUMS'}
          team: {objects: [{apiVersion: v1, kind: Namespace, metadata: {name: team}}]}
  expect:
    states:
      addon_network: {source_hash: 'https://mirror.example/SHA256SUMS'}
    files:
      /etc/kubernetes/addons/team.yaml: {contains: '"kind": "Namespace"'}
      /etc/systemd/system/kube-controller-manager.service: {contains: --allocate-node-cidrs=true}
      /etc/cni/net.d/10-pods.conflist: false

keeps the key of its Secrets:
  files: {/etc/kubernetes/encryption.json: '{"kept": true}'}
  expect:
    files:
      /etc/kubernetes/encryption.json: {contains: kept, mode: '0600'}
      /etc/systemd/system/kube-apiserver.service: {contains: --encryption-provider-config}
