// The side of webernetes: node peer.mjs PODS

import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { build, stop } from "esbuild";

import { IMAGES, PATIENCE_MS, isDone, manifests, measure, nodesFor } from "./work.mjs";

const TICK_MS = 100;

const replicas = Number(process.argv[2]);

// Its modules import each other without file endings, so Node takes them only as a bundle.
const bundle = new URL("node_modules/.cache/webernetes.mjs", import.meta.url);
await build({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: ["@ngrok/webernetes"],
  outfile: fileURLToPath(bundle),
  bundle: true,
  format: "esm",
});
await stop();

/** @type {typeof import("./webernetes.js")} */
const { BaseImage, Cluster } = await import(bundle.href);
const cluster = new Cluster({ nodes: nodesFor(replicas) });

for (const [name, version] of IMAGES.map((image) => image.split(":"))) {
  class Idle extends BaseImage {
    static imageName = name;
    static imageVersion = version;
    defaultCommand = ["idle"];

    /** @param {{ waitUntilKilled(): Promise<number> }} container */
    exec(container) {
      return container.waitUntilKilled();
    }
  }
  cluster.registerImage(Idle);
}

/**
 * Keeps the objects at hand, so that the peer pays for no request when we look at them.
 * @param {string} resource
 * @param {string} namespace
 */
function follow(resource, namespace) {
  /** @type {Map<string, import("./webernetes.js").Stored>} */
  const byName = new Map();
  cluster.informer(
    resource,
    (event, object) => {
      const { name } = object.metadata;
      return event === "delete" ? byName.delete(name) : byName.set(name, object);
    },
    { namespace },
  );
  return byName;
}

/** @param {ReturnType<typeof follow>} stored */
function podsIn(stored) {
  return Array.from(stored.values(), ({ metadata, spec, status }) => {
    const ready = status?.conditions?.find(({ type }) => type === "Ready");
    const isServing = ready?.status === "True" && !metadata.deletionTimestamp;
    return { name: metadata.name, image: spec?.containers[0]?.image ?? "", isServing };
  });
}

/** @param {ReturnType<typeof follow>} slices */
function endpointsIn(slices) {
  const endpoints = Array.from(slices.values()).flatMap((slice) => slice.endpoints ?? []);
  return endpoints.map((it) => ({ pod: it.targetRef?.name ?? "", isReady: !!it.conditions?.ready }));
}

/**
 * Turns the paused clock by hand, and only once the present instant has no work left. Running
 * ahead of that work would bill the peer for timers that a faster machine never lets fire.
 * @param {() => boolean} isThere
 */
async function turnClockUntil(isThere) {
  const { clock } = cluster;
  const start = clock.nowMs();
  for (let isIdle = false; !isThere(); ) {
    if (clock.nowMs() - start > PATIENCE_MS) throw new Error("the peer never settled");
    clock.step(isIdle ? TICK_MS : 0);
    await setImmediate();
    isIdle = !isIdle && clock.microtasks.length === 0;
  }
}

await cluster.init();
const system = follow("pods", "kube-system");
const [pods, slices] = [follow("pods", "default"), follow("endpointslices", "default")];
cluster.pause();
await turnClockUntil(() => system.size > 0 && podsIn(system).every((pod) => pod.isServing));

await measure(async (image) => {
  const hasArrived = () =>
    pods.size === replicas && isDone({ replicas, image }, podsIn(pods), () => endpointsIn(slices));
  await Promise.all([cluster.apply(manifests(replicas, image)), turnClockUntil(hasArrived)]);
});
