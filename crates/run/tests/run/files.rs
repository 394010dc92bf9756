//! The simulated file system, as kubectl and the shell see it.

use setpoint::Run;

use crate::{stderr, stdout};

fn namespace(name: &str) -> String {
    format!(r#"{{"apiVersion": "v1", "kind": "Namespace", "metadata": {{"name": "{name}"}}}}"#)
}

#[test]
fn kubectl_reads_what_the_shell_wrote() {
    let script = format!("echo '{}' > ./a.yaml\nkubectl apply -f a.yaml", namespace("a"));
    assert_eq!(stdout(&mut Run::new(1), &script), "namespace/a created\n");
}

#[test]
fn a_folder_gives_its_own_manifests_by_name() {
    let mut run = Run::new(1);
    for (path, name) in [
        ("app/b.yml", "b"),
        ("app/a.json", "a"),
        ("app/c.txt", "c"),
        ("app/d/d.yaml", "d"),
        ("apps.yaml", "e"),
    ] {
        run.add_file(path, namespace(name).as_bytes()).unwrap();
    }
    assert_eq!(
        stdout(&mut run, "kubectl apply -f ./app/"),
        "namespace/a created\nnamespace/b created\n"
    );
    assert_eq!(stdout(&mut run, "kubectl apply -f ."), "namespace/e created\n");
    assert_eq!(stderr(&mut run, "kubectl apply -f ap"), "error: the path \"ap\" does not exist\n");
    stdout(&mut run, "echo > notes/a.txt");
    assert_eq!(
        stderr(&mut run, "kubectl apply -f notes"),
        "error: error reading [notes]: recognized file extensions are [.json .yaml .yml]\n"
    );
}

#[test]
fn a_file_that_is_refused_leaves_the_old_one() {
    let mut run = Run::new(1);
    run.add_file("a", b"\xff\xfeo\0k\0").unwrap();
    assert!(run.add_file("a", b"\x89PNG\xff\xff").unwrap_err().starts_with("a: "));
    assert!(run.add_file("a", &vec![b'x'; 33 << 20]).unwrap_err().contains("MiB"));
    assert_eq!(stdout(&mut run, "cat a"), "ok");
}

#[test]
fn files_are_renamed_and_removed_by_commands() {
    let mut run = Run::new(1);
    stdout(&mut run, "echo a > a; echo b > -b; echo c > dir/c; mv a dir; mv -- -b b; rm dir/c");
    assert_eq!(Vec::from_iter(run.files()), [("b", "b\n"), ("dir/a", "a\n")]);
    assert_eq!(stdout(&mut run, "rm -f nope"), "");
    for (command, error) in [
        ("rm nope", "rm: cannot remove 'nope': No such file or directory\n"),
        ("rm dir", "rm: cannot remove 'dir': Is a directory\n"),
        ("rm -r dir", "rm: the option -r is not simulated\n"),
        ("mv b new/", "mv: cannot move 'b' to 'new/': Is a directory\n"),
        ("mv b", "mv: give one file, and its new name\n"),
    ] {
        assert_eq!(stderr(&mut run, command), error);
    }
    assert_eq!(run.files().count(), 2);
}
