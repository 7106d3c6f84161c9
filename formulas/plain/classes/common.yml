# What every node gets. An application names an SLS in formulas/, and the parameters become the pillar.
applications:
  - common
parameters:
  common:
    packages:
      - curl
      - rsync
    motd: This machine is managed by gosalt. Local edits are overwritten.
