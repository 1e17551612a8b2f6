resources: [fleet.yaml]
configMapGenerator:
  - name: cs2-init
    files: [init.yaml, server.cfg.liquid, pre.sh]
    # Keep the name fixed, because kustomize does not update ConfigMap references inside a Fleet.
    options: { disableNameSuffixHash: true }
