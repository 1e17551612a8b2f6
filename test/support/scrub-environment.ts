// No test may find a real sidecar, cluster, proxy or Steam key through the environment it inherits.
for (const name of Object.keys(process.env)) {
  if (
    /^(AGONES_SDK_(?!SERVER_BIN$)|AGONES_INIT_|KUBERNETES_|STEAM_)|^(https?|no|all|grpc|no_grpc)_proxy$/i.test(
      name,
    )
  ) {
    delete process.env[name];
  }
}
process.env.KUBECONFIG = "/nonexistent/kubeconfig";
