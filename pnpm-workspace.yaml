packages:
  - packages/*
  - examples/custom-step
linkWorkspacePackages: true
