resources: [fleet.yaml]
configMapGenerator:
  - name: minecraft-init
    files: [init.yaml]
    # kustomize would not rename the reference inside a Fleet.
    options: { disableNameSuffixHash: true }
