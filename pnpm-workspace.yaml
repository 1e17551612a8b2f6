packages:
  - packages/*
  - examples/custom-step
  - examples/websocket-game
linkWorkspacePackages: true
# dependency-cruiser parses with TypeScript's JavaScript API, which version 7 does not have.
packageExtensions:
  dependency-cruiser:
    dependencies:
      typescript: ^5.9.0
