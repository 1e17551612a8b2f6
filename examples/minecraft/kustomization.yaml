resources: [fleet.yaml]
configMapGenerator:
  - name: minecraft-init
    files: [init.yaml]
    # Keep the name fixed, because kustomize does not update ConfigMap references inside a Fleet.
    options: { disableNameSuffixHash: true }
