common_packages:
  pkg.installed:
    - pkgs: {{ pillar.common.packages | json }}

common_motd:
  file.managed:
    - name: /etc/motd
    - contents_pillar: common:motd
    - show_changes: true
