// Gives Setpoint and webernetes the same work, each in a process of its own, and compares them.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

/** @typedef {import("./work.mjs").Figures} Figures */

const USAGE = "usage: node bench/compare.mjs SITE [--pods N] [--alone]";
const GOAL = { pods: 300, ratio: 200 };
/** Setpoint's run is short, and so at the mercy of whatever else the machine does. */
const TRIES = 5;

const here = fileURLToPath(new URL(".", import.meta.url));

/**
 * @param {string} complaint
 * @returns {never}
 */
function refuse(complaint) {
  console.error(`${complaint}\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { pods: { type: "string" }, alone: { type: "boolean" } },
    });
    const [site, ...more] = positionals;
    if (site === undefined || more.length > 0) refuse("Name one built site, such as dist.");
    return { site, pods: Number(values.pods ?? GOAL.pods), isAlone: values.alone };
  } catch (error) {
    return refuse(String(error));
  }
}

/**
 * @param {string} script
 * @param {string[]} args
 * @returns {Figures}
 */
function runSide(script, ...args) {
  const printed = execFileSync(process.execPath, [join(here, script), ...args], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  return JSON.parse(printed);
}

/** @param {Figures} figures */
const totalMs = ({ upMs, rolloutMs }) => upMs + rolloutMs;

/**
 * @param {string} name
 * @param {Figures} figures
 */
function print(name, figures) {
  const [total, up, rollout] = [totalMs(figures), figures.upMs, figures.rolloutMs].map(Math.round);
  const peak = Math.round(figures.peakMegabytes);
  console.log(`  ${name.padEnd(12)} ${total} ms (${up} up, ${rollout} rollout), ${peak} MB at most`);
}

const { site, pods, isAlone } = readArguments();
if (!Number.isInteger(pods) || pods < 1) refuse("--pods takes a whole number above 0.");
if (!existsSync(join(site, "module.js"))) refuse(`${site} has no module.js: run cargo xtask dist.`);
if (!isAlone && !existsSync(join(here, "node_modules"))) {
  refuse(`The peer is not installed: run npm install in ${here}, or add --alone.`);
}

console.log(`${pods} pods come up behind a Service and roll to a new image, in processor time`);
const tries = Array.from({ length: TRIES }, () => runSide("setpoint.mjs", String(pods), site));
tries.sort((one, other) => totalMs(one) - totalMs(other));
const ours = /** @type {Figures} */ (tries[Math.floor(TRIES / 2)]);
print("Setpoint", ours);
console.log(`${"".padEnd(14)} (the median of ${tries.map(totalMs).map(Math.round).join(", ")})`);

if (!isAlone) {
  const theirs = runSide("peer.mjs", String(pods));
  print("webernetes", theirs);
  const ratio = totalMs(theirs) / totalMs(ours);
  console.log(`  ratio        ${Math.floor(ratio)} (the goal is ${GOAL.ratio} at ${GOAL.pods} pods)`);
  if (pods === GOAL.pods && ratio < GOAL.ratio) process.exitCode = 1;
}
