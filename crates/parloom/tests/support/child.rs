//! Runs an ignored test in a process of its own, because a process reads most settings once.

use std::process::Command;

/// What the test printed on both streams, with `variables` added to the environment. It must pass.
#[track_caller]
pub fn output_of(test: &str, variables: &[(&str, &str)]) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--ignored", "--nocapture"]).envs(variables.iter().copied());
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
    printed
}
