// The work that both engines are given, how its end is told, and how it is timed.

/**
 * @typedef {{ name: string, image: string, isServing: boolean }} Pod
 * @typedef {{ pod: string, isReady: boolean }} Endpoint
 * @typedef {{ upMs: number, rolloutMs: number, peakMegabytes: number }} Figures
 */

export const IMAGES = /** @type {const} */ (["web:1", "web:2"]);

/** An engine that needs more simulated time than this for one phase has failed. */
export const PATIENCE_MS = 60 * 60 * 1000;

/** @param {number} pods */
export const nodesFor = (pods) => Math.max(3, Math.ceil(pods / 100));

/**
 * @param {number} replicas
 * @param {string} image
 */
export function manifests(replicas, image) {
  const [metadata, labels] = [{ name: "web" }, { app: "web" }];
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image }] } };
  const spec = { replicas, selector: { matchLabels: labels }, template };
  return [
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: labels, ports: [{ port: 80 }] } },
    { apiVersion: "apps/v1", kind: "Deployment", metadata, spec },
  ];
}

/**
 * Whether there are just so many pods, each serving that image, and they are the Service's endpoints.
 * @param {{ replicas: number, image: string }} wanted
 * @param {Pod[]} pods
 * @param {() => Endpoint[]} listEndpoints
 */
export function isDone({ replicas, image }, pods, listEndpoints) {
  if (pods.length !== replicas || pods.some((pod) => !pod.isServing || pod.image !== image)) {
    return false;
  }
  const endpoints = listEndpoints();
  const reached = new Set(endpoints.filter(({ isReady }) => isReady).map(({ pod }) => pod));
  return endpoints.length === replicas && pods.every(({ name }) => reached.has(name));
}

/**
 * Deploys each image in turn, prints the figures for the parent process, and ends this one.
 * Processor time is user and system time on all threads, so it includes compiling and collecting.
 * @param {(image: string) => void | Promise<void>} deploy
 */
export async function measure(deploy) {
  /** @param {string} image */
  const processorMs = async (image) => {
    const before = process.cpuUsage();
    await deploy(image);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  };
  /** @type {Figures} */
  const figures = {
    upMs: await processorMs(IMAGES[0]),
    rolloutMs: await processorMs(IMAGES[1]),
    peakMegabytes: (process.resourceUsage().maxRSS * 1024) / 1e6,
  };
  process.stdout.write(JSON.stringify(figures), () => process.exit(0));
}
