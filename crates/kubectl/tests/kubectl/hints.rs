//! Hints on mistakes in manifests.

use setpoint::Run;
use setpoint_run::RunInternals;
use setpoint_test_driver::stdout;

const WEB: &str = "\
# A comment.
apiVersion: v1
kind: ConfigMap
metadata: {name: first}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: web
        image: nginx
        env:
        - name: MODE
          value: fast
";

/// Each row has a text and its replacement, then the line and the words of the first hint.
const MISTAKES: &[(&str, &str, u32, &str)] = &[
    ("replicas:", "replica:", 11, "Did you mean `replicas`?"),
    ("  replicas: 2\n", "  containers: []\n", 11, "belongs under `spec.template.spec`"),
    (
        "        env:\n        - name: MODE\n          value: fast",
        "      env: []",
        22,
        "belongs under `spec.template.spec.containers`",
    ),
    ("  name: web\nspec", "name: web\nspec", 8, "needs a `name`"),
    ("value: fast", "value: fast\n        colour: red", 25, "explain deployment.spec.template"),
    ("replicas: 2", "replicas: \"2\"", 11, "whole number"),
    ("value: fast", "value: 8080", 24, "`\"8080\"`"),
    ("value: fast", "value: no", 24, "booleans"),
    ("        app: web", "        app: 1", 17, "must be text"),
    ("        - name: MODE", "          name: MODE", 22, "must be a list"),
    ("        app: web", "        app: api", 16, "every label in `spec.selector`"),
    ("        image: nginx\n", "", 20, "`image` is missing"),
    ("- name: web", "- name: Web", 20, "lower-case"),
    ("- name: web", "- name: immutable_web", 20, "lower-case"),
    ("apps/v1", "extensions/v1beta1", 6, "needs `apiVersion: apps/v1`"),
    ("kind: Deployment", "kind: deployment", 7, "`kind: Deployment`"),
    ("kind: Deployment", "Kind: Deployment", 7, "should be `kind`"),
    ("  name: web\n", "  name: web\n  namespace: shop\n", 10, "kubectl create namespace shop"),
    ("  replicas", "\treplicas", 11, "tab"),
    ("  replicas", "\u{a0}\u{a0}replicas", 11, "non-breaking space"),
    ("# A comment.", "```yaml", 1, "Markdown"),
    ("apiVersion: v1", "apiVersion:\u{a0} v1", 2, "non-breaking space"),
    ("image: nginx", "image: “nginx”", 21, "curly quotes"),
    ("  selector:", "   selector:", 12, "indented further"),
];

#[test]
fn each_common_mistake_gets_its_line_and_plain_advice() {
    let run = Run::new(1);
    assert_eq!(run.hints_on(WEB), []);
    for (old, new, line, words) in MISTAKES {
        let hints = run.hints_on(&WEB.replacen(old, new, 1));
        let is_right =
            hints.first().is_some_and(|hint| hint.line == *line && hint.text.contains(words));
        assert!(is_right, "{new}: {hints:?}");
    }
}

#[test]
fn a_change_to_an_existing_object_is_advised_on_too() {
    let mut run = Run::new(1);
    run.add_file("web.yaml", WEB.as_bytes()).unwrap();
    stdout(&mut run, "kubectl apply -f web.yaml");
    let hints = run.hints_on(&WEB.replace("app: web", "app: api"));
    assert!(hints[0].line == 12 && hints[0].text.starts_with("`selector` is fixed"), "{hints:?}");
    assert_eq!(run.hints_on(&WEB.replace("replicas:", "replica:"))[0].line, 11);
}

#[test]
fn a_field_that_apply_never_set_is_named_as_the_cause_and_the_fix_works() {
    let from_secret = "valueFrom: {secretKeyRef: {name: a, key: b}}";
    let probe = |handler| format!("value: fast\n        livenessProbe:\n          {handler}");
    for (live, wanted, line, left) in [
        ("value: fast".to_owned(), from_secret.to_owned(), 24, "value"),
        (from_secret.to_owned(), "value: fast".to_owned(), 24, "valueFrom"),
        (probe("httpGet: {port: 80}"), probe("tcpSocket: {port: 80}"), 26, "httpGet"),
    ] {
        let manifest = WEB.replace("value: fast", &wanted);
        let mut run = Run::new(1);
        run.add_file("old.yaml", WEB.replace("value: fast", &live).as_bytes()).unwrap();
        let mut applied = run.clone();
        stdout(&mut applied, "kubectl apply -f old.yaml");
        assert_eq!(applied.hints_on(&manifest), []);

        stdout(&mut run, "kubectl create -f old.yaml");
        let [hint] = &run.hints_on(&manifest)[..] else { panic!("{left}") };
        assert!(hint.text.starts_with(&format!("The live object has `{left}`")), "{hint:?}");
        assert!(
            hint.line == line && hint.text.contains(&format!("Add `{left}: null`")),
            "{hint:?}"
        );
        let fixed = format!("{manifest}          {left}: null\n");
        run.add_file("new.yaml", fixed.as_bytes()).unwrap();
        assert_eq!(run.execute("kubectl apply -f new.yaml")[0].status, 0);
        assert!(
            !stdout(&mut run, "kubectl get deploy web -o jsonpath={.spec}")
                .contains(&format!("\"{left}\""))
        );
    }
}

#[test]
fn a_hint_is_a_notice_and_stays_out_of_the_streams() {
    let mut run = Run::new(1);
    let list = "{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [{\n\"apiVersion\": \"v1\",\n\
        \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"a\"},\n\"date\": {}}]}";
    run.add_file("list.json", list.as_bytes()).unwrap();
    let outcome = run.execute("kubectl create -f list.json").remove(0);
    let notice = "list.json, line 4: There is no field `date`. Did you mean `data`?";
    assert_eq!(outcome.notices, [notice]);
    assert!(outcome.stderr.ends_with("strict decoding error: unknown field \"date\"\n"));
}
