# What goes with each Kubernetes, and the digests of the defaults.
parameters:
  kubernetes:
    default_version: 1.36.4

    # A version takes the newest row that is not above it, or else the first. Without a containerd, the package is used.
    releases:
      - {since: 34, etcd: 3.6.5, coredns: 1.12.1, pause: 3.10.1, crictl: 1.34.0, nerdctl: 1.7.6}
      - {since: 35, etcd: 3.6.14, coredns: 1.13.1, pause: 3.10.1, crictl: 1.35.0, nerdctl: 2.3.0, containerd: 2.3.4, runc: 1.4.3}
      - {since: 36, etcd: 3.6.14, coredns: 1.14.2, pause: 3.10.2, crictl: 1.36.0, nerdctl: 2.3.0, containerd: 2.3.4, runc: 1.4.3}

    # Those of Kubernetes are as kOps records them, and the others as Kubespray does.
    digests:
      kube-apiserver:
        1.36.4:
          amd64: sha256=90939ee07af61ac3701c665647f9ce27f2f988f5c7fff406aa5794fd3e6328a6
          arm64: sha256=5dd6f9f59cf75c936f5789d788d6fc39ce9a39d3d8e503d7cad43468c1d1f092
      kube-controller-manager:
        1.36.4:
          amd64: sha256=ddde92e0dd14e5a01c3b178b235a85c71d531f2f344eb519500c1032f0a0d234
          arm64: sha256=70f8cf4eca064585fd2add71f052c02a4ad9ad1378eb28c029d6e61574fe25dc
      kube-proxy:
        1.36.4:
          amd64: sha256=74cb03e6251ae711a9363c27d1050f5106cc71ecc3334722cf9c29404638cf7a
          arm64: sha256=342415ae03944d0368ccba6e0c33302bd59e92d08e7faf4817d4af9fc7ac134b
      kube-scheduler:
        1.36.4:
          amd64: sha256=6ffbffcc6d57990b86a7ac4a547ad3e75b2c28cc901964f99bd13ffb304d2373
          arm64: sha256=97a1eafa7185944d5f39d48b0bc9ddbe6c2810efa6e880c4ff9c8d2878a9db35
      kubectl:
        1.36.4:
          amd64: sha256=8b8f088da2dab964f853b38464033b1be15ede2839eca751482357c45abdd05a
          arm64: sha256=0ecf44450ee6063bf19dd166a103ee6df4a9034455c2abce626e6eea657d73fb
      kubelet:
        1.36.4:
          amd64: sha256=cf2562db46c48ab84cc3791540778ee7fb1a0a008529adbb434723dd02ed8b4b
          arm64: sha256=fd53ea3fcbd077844f50a3c67e9b52f62972a563674956bab0c0f4fb7ea37d50
      containerd:
        2.3.4:
          amd64: sha256=1d0eccd52471ab75e8d4645b538f73dc635f905cd2be776366eb1036a0089595
          arm64: sha256=ad21f456a69bca9c183a8bde892a7576d5d09ae88b3e376a47bde4a886037ab3
      crictl:
        1.36.0:
          amd64: sha256=83855e114566a8a8c44c548d515670f51de3a5e1da8b2effb59870e2f10c25a3
          arm64: sha256=68328594ccf780a80ae2b092d9f6ce484eec7cf540c275242e8fd954bfd95332
      etcd:
        3.6.14:
          amd64: sha256=ffe840ff9295808e88cce2794a18a5ac87f12a5203c8314d0bf6aa119b41bac5
          arm64: sha256=fa1b80565ee6fc2df1ae6f57a508b221f3ecc7d591c317c581cd8281b0842b3e
      nerdctl:
        2.3.0:
          amd64: sha256=e81f6f999cce35ed998cf24b922855d37306bf2ff0e4c0df80492d82b0b58fd6
          arm64: sha256=7c53628e76cdb6bd7642f8aef7f838d413dd53957c6bbf5a78dc2208d58b81f1
      runc:
        1.4.3:
          amd64: sha256=f6ae8efc0fa40079e1475e97cbe9d1bd3f106a28d6af78a11d9f1bd565515e60
          arm64: sha256=633301e2e32f8a5ad54031aab4901eb00308bec677dd15faa2751e8f9dab5ca4
