// The npm package as a course's author uses it. This is also checked against the package's types.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { Cluster, testLesson } from "setpoint";
import "setpoint/element";

const cluster = await Cluster.create({ seed: 7 });
const [created, missing] = cluster.run(`
  kubectl create deployment web --image=nginx --replicas=2
  kubectl get pod nope`);
assert.deepEqual([created.stdout, created.status], ["deployment.apps/web created\n", 0]);
assert.deepEqual([missing.stderr.includes("NotFound"), missing.status], [true, 1]);
assert.equal(typeof cluster.step(), "string");

cluster.run("kubectl expose deployment web --port=80");
cluster.advance(5000);
const { workloads, pods, services } = cluster.state();
const [{ kind, namespace, name, desired, images }] = workloads.filter((it) => it.name === "web");
assert.deepEqual([kind, namespace, name, desired, images], ["Deployment", "default", "web", 2, ["nginx"]]);
assert.ok(pods.every((pod) => pod.state === "Ready" && pod.node && pod.ownerName && pod.namespace));
assert.deepEqual(
  services[0].endpoints.map((it) => [it.podName, it.ip, it.state]).sort(),
  pods.map((it) => [it.name, it.ip, "ready"]).sort(),
);
const { perSecond, ok, failed } = services[0].traffic;
assert.deepEqual([perSecond, ok, failed], [0, 0, 0]);

const scripted = cluster.run(`cat > mine.rhai <<'EOF'
reconciles("Deployment");
fn reconcile(request) { print("I was woken"); }
EOF
sim start mine.rhai; sleep 5; sim log mine`);
assert.match(scripted[1].stdout, /I was woken/);

// @ts-expect-error A seed is a number.
await assert.rejects(Cluster.create({ seed: "7" }), /seed must be a whole number/);
cluster.dispose();
assert.throws(() => cluster.run("true"), /disposed/);

const lesson = await readFile("lesson.md", "utf8");
assert.deepEqual(await testLesson(lesson, { seeds: [1] }), []);
const [problem] = await testLesson(lesson.replace("```goal\n", "```goal\n# Never\n1 == 2\n"), { seeds: [1] });
assert.ok(problem.line > 1 && problem.message);

console.log("all is well");
