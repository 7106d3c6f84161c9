word: ENC[AES256_GCM,data:7uGiL5mbBNNP,iv:w3xfeEacWF8WNBP6hm+DC0vq1m11yIWkkKsiDCB23jA=,tag:8r3nrSQUgDn2ncPEcFdCjA==,type:str]
port: ENC[AES256_GCM,data:UgN3RQ==,iv:nvhvbfHD1phDJBg2ZjC3Xfaw9Ol5Ryzlh51hn8WPKM8=,tag:2jtPDw6LAGq0ElaJfwSgzg==,type:int]
ratio: ENC[AES256_GCM,data:pIQ2kg==,iv:WRl7BCSo1MHOqYjPutERydDMeFSnAyx70H9OBD7tntM=,tag:yi15aNsQpWpaRL5E8gwuFQ==,type:float]
enabled: ENC[AES256_GCM,data:YBTY7w==,iv:sQ/eOvM9o3nta/IBSTONu5QHwM2Spk/BWCfENzFHLRw=,tag:h9e2x8DAJXFvvASND85RqQ==,type:bool]
host_unencrypted: db.example
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBEalBJK3VUb3RxMGE5VjlK
            RWFiU2JRa0EwWnZERFl5RGMxRWR4ZnMySlgwClEyQUVxNW5lZVg1T3RtRDVMRUkr
            bzZ2dW9tamtSTWxJWVFrR2hYMlZBZGMKLS0tIHUvK1pHNUNHWllMMm40di9iclFB
            dHhNN1Q0VmttQTVCNUdBOEpoaHZDMmcKydz8vZZtcDxTMbqOUTgRTwsxaqpxXVo0
            lUXUCGUzrZ+S9kttpEQ64DHX9vVxwPiBWeLuBbHXRieR4KdYf9x6NQ==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1r9zcax8lz5p67hhkkc33w4kj2awp2shlqpq3px9x3y6q4fcf933snzte8r
    lastmodified: "2027-01-03T04:34:28Z"
    mac: ENC[AES256_GCM,data:EAt4e7xxvKJWbuo6mQzpYQWqjNhOZYV04URUZyUIi2otI12gH1AVEs/It1jnj2HBI/rzUXEp/8plvJNTCKChsFi9RY3FcZDg8m2ry0r0QYhN0pwDlTlHZTuT4arC2wHwl+mdVfvVJD+0W9JQsj7NSVnE9GhJKJ2ByiQQYybQeiw=,iv:xrnzB8mrhsgLCjB8ZiWriH1UTbG4cQWN0g+0SRSL1cc=,tag:ugBa5L24okY7nnDwkVVDWA==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
