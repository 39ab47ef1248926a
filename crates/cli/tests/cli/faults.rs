use std::process::{Child, Command};

use demoshape::experiments::training::TrainedAgent;

use crate::user::{User, wait_until};

/// Presses Ctrl-C, and gives what was then said.
fn interrupt(child: Child) -> String {
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn training_checkpoints_and_ctrl_c_saves_an_agent_that_resumes_exactly() {
    let user = User::new();
    let child = user.command("train cartpole --steps 1e12 --save parts.agent").spawn().unwrap();
    wait_until(|| user.path("parts.agent").exists());
    let steps = || TrainedAgent::load(user.path("parts.agent")).unwrap().steps();
    let checkpoint = steps();
    assert!(interrupt(child).contains("--resume parts.agent"));
    assert!(steps() > checkpoint);

    let train = format!("train cartpole --steps {}", steps() + 2000);
    user.run(&format!("{train} --save parts.agent --resume parts.agent"));
    user.run(&format!("{train} --save whole.agent"));
    assert!(user.read("parts.agent") == user.read("whole.agent"));
}

#[test]
fn ctrl_c_keeps_the_finished_runs_of_a_comparison() {
    let user = User::new();
    let compare = "compare cliffwalk --methods plain --steps 1e5 --threads 1 --out results";
    let child = user.command(&format!("{compare} --seeds 10000")).spawn().unwrap();
    wait_until(|| user.list("results/runs").len() > 2);
    assert!(interrupt(child).contains("the finished runs are kept"));
    let (_, messages) = user.run(&format!("{compare} --seeds 2"));
    assert!(messages.contains("2 of 2 runs are already done"), "{messages}");
}

#[test]
fn a_closed_pipe_is_a_quiet_end() {
    let user = User::new();
    for line in ["--help", "compare cliffwalk --seeds 1 --steps 100"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = user.command(line).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_standard_output_is_an_error() {
    let (user, full) = (User::new(), std::fs::File::create("/dev/full").unwrap());
    let output = user.command("audit cliffwalk --method plain").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stderr.starts_with(b"error: cannot write to standard output"));
}
