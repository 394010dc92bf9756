//! The shape of the JavaScript API, and its answers to bad arguments.

use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::javascript::Cluster;

const CREATE: &str = "kubectl create deployment web --image=nginx";

#[wasm_bindgen_test]
fn run_gives_a_plain_object_for_each_command_and_goes_on_after_a_failure() {
    assert_eq!(
        Cluster::new(1).run("kubectl get pod nope\necho 'naïve 🦀'").unwrap(),
        json!([
            {
                "command": "kubectl get pod nope",
                "stdout": "",
                "stderr": "Error from server (NotFound): pods \"nope\" not found\n",
                "status": 1,
                "notices": [],
            },
            {
                "command": "echo 'naïve 🦀'",
                "stdout": "naïve 🦀\n",
                "stderr": "",
                "status": 0,
                "notices": [],
            },
        ])
    );
}

#[wasm_bindgen_test]
fn the_seed_decides_the_names_and_is_1_unless_given() {
    let pod_name = |arguments| {
        let cluster = Cluster::construct(arguments).unwrap();
        cluster.run(CREATE).unwrap();
        cluster.advance(1000).unwrap();
        cluster.state()["pods"][0]["name"].as_str().unwrap().to_owned()
    };
    let first = pod_name(json!([{ "seed": 1 }]));
    assert_eq!(pod_name(json!([])), first);
    assert_eq!(pod_name(json!([{}])), first);
    assert_ne!(pod_name(json!([{ "seed": 2 }])), first);
}

#[wasm_bindgen_test]
fn steps_tell_what_happens_until_the_cluster_is_at_rest() {
    let cluster = Cluster::new(1);
    cluster.run(CREATE).unwrap();
    assert_eq!(cluster.state()["pods"], json!([]));

    let story: Vec<String> = (0..200).map_while(|_| cluster.step()).collect();
    let pod = &cluster.state()["pods"][0];
    assert_eq!(pod["state"], "Ready");
    assert!(story.concat().contains(pod["name"].as_str().unwrap()), "{story:#?}");
    assert_eq!(cluster.step(), None);
}

#[wasm_bindgen_test]
fn bad_options_throw_an_error_that_names_the_fault() {
    let thrown = |options| Cluster::construct(json!([options])).err().unwrap();
    for seed in [json!(-1), json!(0.5), json!(1_u64 << 32), json!("1"), json!(null)] {
        assert_eq!(
            thrown(json!({ "seed": seed })),
            "seed must be a whole number from 0 to 4294967295"
        );
    }
    for options in [json!(7), json!(null), json!("seed")] {
        assert_eq!(thrown(options), "options must be an object, such as { seed: 1 }");
    }
    assert_eq!(thrown(json!({ "sead": 7 })), "unknown option \"sead\": the only one is seed");
}

#[wasm_bindgen_test]
fn bad_arguments_throw_and_leave_the_cluster_as_it_was() {
    let cluster = Cluster::new(1);
    cluster.run(CREATE).unwrap();
    let before = cluster.state();

    assert_eq!(cluster.run(42).unwrap_err(), "script must be a string");
    for ms in [json!(-1), json!(1e300), json!("soon")] {
        assert_eq!(
            cluster.advance(ms).unwrap_err(),
            "ms must be a whole number from 0 to 4294967295"
        );
    }
    assert_eq!(cluster.state(), before);
}
