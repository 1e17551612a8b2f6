import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { afterTest } from "../support/clean-up.ts";
import { start } from "../support/commands.ts";
import { temporaryFolder } from "../support/folders.ts";

// .ci/check-image sets these: each image's mounted root, and the built image's OCI configuration.
export const { TEST_IMAGE_ROOT: imageRoot, TEST_BASE_ROOT: baseRoot } = process.env;
export const imageConfig = JSON.parse(process.env.TEST_IMAGE_CONFIG);

/** A folder that any user can write to, as Kubernetes makes an emptyDir. */
export function emptyDir(files) {
  const folder = temporaryFolder(files);
  chmodSync(folder, 0o777);
  return folder;
}

/** Arguments: the root, the user, pairs of a folder and its mount point, `--`, and the command. */
const ENTER = `
  root=$1 user=$2; shift 2
  mount --bind "$root" "$root"
  while [ "$1" != -- ]; do mount --mkdir --bind "$1" "$root$2"; shift 2; done; shift
  mount --rbind /dev "$root/dev"
  mount -t proc proc "$root/proc"
  mount -o remount,bind,ro "$root"
  exec setpriv --no-new-privs --bounding-set -all,+sys_chroot,+setuid,+setgid \
    chroot --userspec "$user" --groups "" "$root" "$@"`;

/**
 * Starts the image as a runtime does under the restricted Pod Security Standard: as PID 1 and the image's user,
 * with no capabilities, on a read-only root. `command` and `args` mean what they do in a Pod. The container shares
 * this machine's network, where the mocks listen on loopback.
 */
export function startContainer({ command = imageConfig.Entrypoint, args = [], mounts = {}, env = {} }) {
  const imageEnv = Object.fromEntries(imageConfig.Env.map((entry) => entry.split(/=(.*)/, 2)));
  const pairs = Object.entries(mounts).flatMap(([mountPath, folder]) => [folder, mountPath]);
  const enter = ["sh", "-ec", ENTER, "enter", imageRoot, imageConfig.User, ...pairs, "--"];
  const run = start("unshare", ["--mount", "--pid", "--fork", ...enter, ...command, ...args], {
    env: { ...imageEnv, HOME: "/", ...env },
  });
  const init = () => childrenOf(run.child.pid)[0];
  /** Signals the container's PID 1, as the kubelet does. */
  const sendSignal = (name) => process.kill(init().pid, name);
  // Killing unshare would leave the container running, since a change of user cancels its --kill-child.
  afterTest(() => run.child.exitCode === null && init() && sendSignal("SIGKILL"));
  return Object.assign(run, { sendSignal, childrenOfInit: () => childrenOf(init().pid) });
}

function childrenOf(parent) {
  const { stdout } = spawnSync("ps", ["--ppid", String(parent), "-o", "pid=,state="], { encoding: "utf8" });
  return [...stdout.matchAll(/(\d+) (\w)/g)].map(([, pid, state]) => ({ pid: Number(pid), state }));
}
