//! The Job and CronJob controllers.

use super::{TestCluster, sorted};

/// The command that applies a Job named `work`, with `more` in its spec.
fn job(more: &str, restart: &str, script: &str) -> String {
    let container = format!("{{name: main, image: busybox, command: [sh, -c, \"{script}\"]}}");
    let template = format!("{{spec: {{restartPolicy: {restart}, containers: [{container}]}}}}");
    format!(
        "echo '{{apiVersion: batch/v1, kind: Job, metadata: {{name: work}}, spec: {{{more} template: {template}}}}}' | kubectl apply -f -\n"
    )
}

fn cron_job(more: &str) -> String {
    format!(
        "kubectl create cronjob report --image=busybox --schedule='* * * * *' -- sleep 5
         kubectl patch cronjob report -p 'spec: {{{more}}}'\n"
    )
}

#[test]
fn the_wait_after_a_failure_doubles_and_the_seventh_is_the_last() {
    let mut cluster = TestCluster::new(&job("", "Never", "exit 1"));
    for (count, wait) in [10, 20, 40, 80, 160, 320].into_iter().enumerate() {
        cluster.advance(wait * 1000 - 5000);
        assert_eq!(cluster.count("pods"), count + 1);
        let is_replaced = (0..20).any(|_| {
            cluster.advance(500);
            cluster.count("pods") > count + 1
        });
        assert!(is_replaced, "no pod came after a wait of {wait} s");
    }
    assert!((630_000..645_000).contains(&cluster.0.now_ms()), "{}", cluster.0.now_ms());
    cluster.run("sleep 1000");
    assert_eq!(
        (cluster.count("pods"), cluster.field("job/work", ".status.failed")),
        (7, "7".into())
    );
}

#[test]
fn with_on_failure_restarts_use_up_the_limit_and_the_pod_is_deleted() {
    let mut cluster =
        TestCluster::new(&(job("backoffLimit: 2,", "OnFailure", "exit 1") + "sleep 120"));
    assert_eq!(cluster.field("job/work", ".status.conditions[1].reason"), "BackoffLimitExceeded");
    assert_eq!(
        (cluster.count("pods"), cluster.field("job/work", ".status.failed")),
        (0, "1".into())
    );
}

#[test]
fn an_eviction_costs_a_retry_unless_the_policy_ignores_it() {
    let ignoring = "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]},";
    for (policy, ending) in [("", "Failed"), (ignoring, "Complete")] {
        let mut cluster = TestCluster::new(
            &(job(&format!("backoffLimit: 0, {policy}"), "Never", "sleep 60") + "sleep 5"),
        );
        let node = cluster.field("pods", ".spec.nodeName");
        cluster.run(&format!("kubectl drain {node}; sleep 120"));
        assert_eq!(cluster.field("job/work", ".status.conditions[1].type"), ending);
    }
}

#[test]
fn lowering_parallelism_deletes_pods_without_counting_them_as_failures() {
    let mut cluster =
        TestCluster::new(&job("completions: 9, parallelism: 3,", "Never", "sleep 500"));
    cluster.run("sleep 5; kubectl patch job work -p '{\"spec\":{\"parallelism\":1}}'; sleep 40");
    assert_eq!(
        (cluster.count("pods"), cluster.field("job/work", ".status.failed")),
        (1, String::new())
    );
}

#[test]
fn each_success_is_counted_once_under_any_controller_fault() {
    for mode in ["NonIndexed", "Indexed"] {
        for fault in
            ["sim fail job 30", "sim lose job 30", "sim lag job 3s", "sleep 7; sim restart job"]
        {
            let spec = format!("completions: 6, parallelism: 2, completionMode: {mode},");
            let mut cluster =
                TestCluster::new(&format!("{}{fault}; sleep 900", job(&spec, "Never", "sleep 5")));
            let succeeded = cluster.count("pods --field-selector status.phase=Succeeded");
            let counted = if mode == "Indexed" { 6 } else { succeeded };
            assert!(succeeded >= 6, "{mode}, {fault}");
            assert_eq!(
                cluster.field("job/work", ".status.succeeded"),
                counted.to_string(),
                "{mode}, {fault}"
            );
            assert_eq!(cluster.field("pods", ".metadata.finalizers"), "", "{mode}, {fault}");
        }
    }
}

#[test]
fn of_many_missed_runs_only_the_latest_is_made_up() {
    let mut cluster = TestCluster::new(&cron_job("suspend: false"));
    cluster.run("sim manager stop; sleep 7230; sim manager start; sleep 3");
    assert_eq!(cluster.field("jobs", ".metadata.name"), "report-29453880");
    assert!(sorted(&cluster.field("events", ".reason")).contains(&"TooManyMissedTimes"));
}

#[test]
fn a_run_that_misses_its_starting_deadline_is_dropped() {
    let mut cluster = TestCluster::new(&cron_job("startingDeadlineSeconds: 10"));
    cluster.run("sim manager stop; sleep 90; sim manager start; sleep 20");
    assert_eq!(cluster.count("jobs"), 0);
    cluster.run("sleep 15");
    assert_eq!(cluster.field("jobs", ".metadata.name"), "report-29453762");
}

#[test]
fn a_lost_reply_does_not_make_a_run_twice() {
    let mut cluster = TestCluster::new(&cron_job("successfulJobsHistoryLimit: 9"));
    cluster.run("sim lose cronjob 50; sleep 330; sim heal; sleep 20");
    assert_eq!(
        (cluster.count("jobs"), cluster.field("cronjob/report", ".status.active")),
        (5, String::new())
    );
}

#[test]
fn why_tells_how_a_job_ended() {
    let mut cluster = TestCluster::new(&(job("backoffLimit: 0,", "Never", "exit 1") + "sleep 10"));
    let answer = cluster.run("sim why job/work");
    assert!(
        answer.contains("Failed: its pods have failed more often than backoffLimit allows\n")
            && answer.ends_with("A failed Job is never tried again."),
        "{answer}"
    );
}

#[test]
fn a_cron_job_does_not_trip_over_its_own_new_job() {
    let mut cluster = TestCluster::new(&(cron_job("suspend: false") + "sleep 61"));
    let inside = cluster.run("sim inside cronjob");
    assert!(inside.contains("Create Job") && !inside.contains("fail"), "{inside}");
}

#[test]
fn a_pod_that_no_kubelet_will_end_is_replaced_all_the_same() {
    let work = job("podReplacementPolicy: Failed,", "Never", "sleep 3600");
    let forced = "kubectl delete pods --all --force --grace-period=0 --wait=false";
    let unplaced = format!("kubectl cordon node-1 node-2 node-3\n{work}sleep 2; {forced}");
    let node = "$(kubectl get pods -o jsonpath={..nodeName})";
    let orphaned = format!(
        "{work}sleep 2; NODE={node}; sim node $NODE off; {forced}; kubectl delete node $NODE"
    );
    for script in [unplaced, orphaned] {
        let mut cluster = TestCluster::new(&(script + "\nsleep 90"));
        assert_eq!(cluster.field("job/work", ".status.failed"), "1");
        assert_eq!(cluster.field("job/work", ".status.active"), "1");
    }
}
