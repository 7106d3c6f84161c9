openssl_package:
  pkg.installed:
    - name: openssl
