//! `sim export`, which prints the cluster as manifests.

use setpoint::Run;

use crate::{stderr, stdout};

const SHOP: &str = "
    kubectl create deployment web --image=nginx:1.27 --replicas=2
    kubectl expose deployment web --port=80 --type=NodePort
    kubectl create namespace team
    kubectl run solo --image=redis -n team
    sleep 10";

const EXPORTED: &str = "\
apiVersion: v1
kind: Namespace
metadata:
  name: team
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    run: solo
  name: solo
  namespace: team
spec:
  containers:
  - image: redis
    name: solo
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: web
  name: web
spec:
  ports:
  - port: 80
    targetPort: 80
  selector:
    app: web
  type: NodePort
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: web
  name: web
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - image: nginx:1.27
        name: nginx
";

#[test]
fn an_export_holds_only_what_was_asked_for() {
    let mut run = Run::new(1);
    stdout(&mut run, SHOP);
    assert_eq!(stdout(&mut run, "sim export"), EXPORTED);
}

#[test]
fn applying_an_export_gives_the_same_export() {
    let mut run = Run::new(2);
    run.add_file("all.yaml", EXPORTED.as_bytes()).unwrap();
    stdout(&mut run, "kubectl apply -f all.yaml; sleep 10");
    assert_eq!(run.export(), EXPORTED);
}

#[test]
fn choices_that_look_like_the_server_s_are_kept() {
    let mut run = Run::new(1);
    stdout(
        &mut run,
        "
        kubectl create deployment web --image=nginx:1.27
        kubectl patch deployment web -p '{\"spec\":{\"revisionHistoryLimit\":0}}'
        kubectl create service clusterip peers --clusterip=None
        kubectl create service nodeport door --tcp=80 --node-port=30080 --save-config",
    );
    for line in ["revisionHistoryLimit: 0", "clusterIP: None", "nodePort: 30080"] {
        assert!(run.export().contains(line), "{line}");
    }
}

#[test]
fn a_new_cluster_has_nothing_to_export() {
    assert!(stderr(&mut Run::new(1), "sim export").contains("nothing to export"));
}

#[test]
fn a_job_leaves_its_generated_selector_behind() {
    let mut run = Run::new(1);
    stdout(&mut run, "kubectl create job once --image=busybox -- true; sleep 10");
    let exported = run.export();
    assert!(exported.contains("kind: Job") && !exported.contains("uid"), "{exported}");
}
