resources: [fleet.yaml]
configMapGenerator:
  - name: cs2-init
    files: [init.yaml, server.cfg.liquid, pre.sh]
    # kustomize would not rename the reference inside a Fleet.
    options: { disableNameSuffixHash: true }
