//! Generates runs with random inputs, the same for each seed.

use setpoint::{OPENING_SCENE, Origin, Run};

use crate::pods;

pub struct TestRng(pub u64);

impl TestRng {
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) % bound
    }
}

const FILE: &[u8] = b"{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}";

/// Plays random inputs of every type, some in the same instant and some while the cluster is still
/// reacting.
///
/// `watch` is called partway through each pause between inputs.
pub fn play(seed: u32, inputs: u32, watch: &mut dyn FnMut(&Run)) -> Run {
    let mut run = Run::new(seed);
    let mut rng = TestRng(seed.into());
    run.submit(OPENING_SCENE, Origin::Scene);
    run.submit("kubectl create deployment api --image=nginx", Origin::Click);
    for _ in 0..inputs {
        let pause_ms = [0, 7, 60, 900, 4000, 40_000][rng.below(6) as usize];
        if pause_ms > 0 {
            let first_ms = rng.below(pause_ms);
            run.advance(first_ms);
            watch(&run);
            run.advance(pause_ms - first_ms);
        }
        random_input(&mut run, &mut rng);
    }
    run.advance(rng.below(3000));
    run
}

fn random_input(run: &mut Run, rng: &mut TestRng) {
    let pods = pods(run);
    let pod = pods.get(rng.below(pods.len().max(1) as u64) as usize).map_or("none", |pod| pod);
    let number = rng.below(5);
    let command = match rng.below(12) {
        0 => return run.interrupt(),
        1 => return run.add_file("settings.yaml", FILE).unwrap(),
        2 => "kubectl apply -f settings.yaml".into(),
        3 => format!("kubectl scale rs web --replicas={number}"),
        4 => format!("kubectl delete pod {pod}"),
        5 => format!("kubectl label pod {pod} app=debug --overwrite"),
        6 => format!("sim ready {pod} false"),
        7 => format!("sim crash {pod}"),
        8 => format!("kubectl set image deployment/api nginx=nginx:1.2{number}"),
        9 => format!("sleep {number}; kubectl get pods"),
        10 => format!("sim traffic web {}", number * 20),
        _ => format!("kubectl wait --for=condition=Ready pod/{pod} --timeout=20s"),
    };
    run.submit(&command, if rng.below(2) == 0 { Origin::Typed } else { Origin::Click });
}
