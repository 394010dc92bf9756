// One cluster uses up the memory that Node has been told to allow. The others must not notice.

import assert from "node:assert/strict";
import { Cluster } from "setpoint";

const SCRIPTED = `cat > mine.rhai <<'EOF'
reconciles("Deployment");
fn reconcile(request) { print("I was woken"); }
EOF
sim start mine.rhai`;
const HOARDING = `A=12345678; for n in $(seq 17); do A=$A$A; done
${'echo "$A" >> file; B=$(cat file)\n'.repeat(30)}`;

const bystander = await Cluster.create({ seed: 7 });
bystander.run(`NAME=web; kubectl create deployment $NAME --image=nginx --replicas=2\n${SCRIPTED}`);
bystander.step();
bystander.advance(5000);
assert.throws(() => bystander.advance(-1), /whole number/);
const look = () => [bystander.state(), bystander.run("echo $NAME; sim log mine")[0].stdout];
const before = look();
const [unused, ...hoarders] = await Promise.all([1, 2, 3].map(() => Cluster.create()));

for (const hoarder of hoarders) {
  assert.throws(() => hoarder.run(HOARDING), /ran out of memory/);
  assert.throws(() => hoarder.state(), /ran out of memory/);
  hoarder.dispose();
  assert.deepEqual(look(), before);
}
unused.dispose();
assert.equal((await Cluster.create()).run("echo new")[0].stdout, "new\n");

console.log("all is well");
