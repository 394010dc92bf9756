//! Tests of commands that block, and of resuming, cloning and interrupting them.

use crate::{Terminal, run};

#[test]
fn a_command_may_block_anywhere_and_starts_only_once() {
    for (line, expected) in [
        ("echo a; gate && echo b", "a\nwaiting\nthrough\nb\n"),
        ("echo $(echo a) x$(echo $(gate))y", "a xwaiting throughy\n"),
        ("echo a | gate | sort", "through\nwaiting\n"),
        ("A=a B=$(gate); echo $A $B", "a waiting through\n"),
        ("gate > f; wc -l < f", "2\n"),
        ("echo a > $(gate | tail -1); cat through", "a\n"),
        ("cat <<EOF\n<$(gate)>\nEOF", "<waiting\nthrough>\n"),
    ] {
        let mut terminal = Terminal::default();
        assert_eq!((terminal.start(line), terminal.resume()), (None, None), "{line}");
        terminal.host.is_open = true;
        assert_eq!(terminal.resume(), Some(0));
        assert_eq!((terminal.out.stdout.as_str(), terminal.host.gates_started), (expected, 1));
    }
}

#[test]
fn output_appears_while_its_command_still_blocks() {
    let mut terminal = Terminal::default();
    terminal.start("gate");
    assert_eq!(terminal.out.stdout, "waiting\n");
}

#[test]
fn a_blocked_shell_and_its_clone_go_their_own_ways() {
    let mut interrupted = Terminal::default();
    interrupted.start("A=1; A=$(sleep 5; echo 2); echo end");
    let mut finished = interrupted.clone();

    assert_eq!(interrupted.shell.interrupt(), 130);
    interrupted.start("echo $? $A");
    assert_eq!(interrupted.out.stdout, "130 1\n");

    finished.host.now_ms = 5000;
    assert_eq!(finished.resume(), Some(0));
    finished.start("echo $? $A");
    assert_eq!(finished.out.stdout, "end\n0 2\n");
}

#[test]
fn sleep_takes_fractions_units_and_sums() {
    for (line, ms) in [("sleep 0.25", 250), ("sleep 1.5m 2s", 92_000), ("sleep 1d", 86_400_000)] {
        assert_eq!(run(line).host.now_ms, ms);
    }
    for line in ["sleep", "sleep -1", "sleep .", "sleep 1x", "sleep é"] {
        assert_eq!(run(line).statuses, [1], "{line}");
    }
}
