use crate::user::User;

#[test]
fn a_wrong_name_or_setting_gets_its_cause_and_the_nearest_right_one() {
    let user = User::new();
    for (line, cause) in [
        ("compare mountancar", "\nhelp: did you mean mountaincar?"),
        ("compare cartpole --methods dshape", "did you mean d-shape?"),
        ("compare cartpole --set learner.alpa=0.1", "did you mean learner.alpha?"),
        ("record cartpole --by humn --out a.csv", "did you mean human?"),
        ("reproduce paper-cartpol", "did you mean paper-cartpole?"),
        ("reproduce paper-cartpole --demo a.csv", "only paper-platformer"),
        ("compare cartpole --set learner.alpha", "KEY=VALUE"),
        ("compare cartpole --set learner.alpha=nan", "learner.alpha is NaN"),
        ("compare cartpole --set potential.width=0", "potential.width is 0"),
        ("compare cartpole --set task.size=3", "does not apply to cartpole"),
        ("compare cartpole --seeds 1e9", "seeds is 1000000000"),
        (
            "compare cartpole --set learner.replay=1 --set learner.replay_capacity=1e12",
            "over the limit",
        ),
        ("compare cartpole --steps 2.5", "expected a whole number"),
        ("compare cartpole --set learner.alpha=0,5", "\"0,5\", expected a number"),
        ("compare missing.toml", "cannot read missing.toml"),
        ("record cartpole --by good --out a.txt", ".csv or .demo"),
        ("record cartpole --by good --out a.csv --set learner.alpha=1", "only the task's own keys"),
        ("record cartpole --by human --out a.csv", "need a terminal"),
        ("inspect a.csv --set task.size=3", "--task"),
    ] {
        user.is_refused(line, cause);
    }
    assert!(user.list("").is_empty());
}

#[test]
fn a_wrong_demonstration_gets_its_cause() {
    let user = User::new();
    user.run("record mountaincar --by good --out whole.demo");
    user.write("cut.demo", &user.read("whole.demo")[..200]);
    user.is_refused("compare mountaincar --demo cut.demo", "cut off");
    for (content, cause) in [
        ("s0,s1,action\n-0.5,0,1\nNaN,0,1\n", "line 3"),
        ("s0,s1,s2,action\n-0.5,0,0,1\n-0.5,0,0,1\n", "3 values, but mountaincar has 2"),
        ("s0,s1,action\n-0.5,0,1\n-0.5,0,7\n", "the action is 7"),
        ("", "empty"),
        ("s0,s1\n-0.5,0\n-0.499,0.001\n", "similarity needs actions"),
    ] {
        user.write("a.csv", content);
        user.is_refused("compare mountaincar --methods similarity --demo a.csv", cause);
    }
}

#[test]
fn no_command_replaces_a_file_without_force() {
    let user = User::new();
    user.run("record cliffwalk --by good --out walk.demo");
    user.run("train cliffwalk --steps 50 --save old.agent");
    for line in [
        "record cliffwalk --by good --out mine.csv",
        "convert walk.demo mine.csv",
        "train cliffwalk --steps 50 --save mine.csv",
        "train cliffwalk --steps 90 --save mine.csv --resume old.agent",
    ] {
        user.write("mine.csv", "mine");
        user.is_refused(line, "mine.csv already exists\nhelp: ");
        assert_eq!(user.read("mine.csv"), b"mine");
        user.run(&format!("{line} --force"));
        assert_ne!(user.read("mine.csv"), b"mine");
    }
}

#[test]
fn a_place_that_cannot_be_written_is_refused_before_the_work() {
    let user = User::new();
    user.write("file", "");
    for line in [
        "record cartpole --by human --out missing/a.csv",
        "convert unread.csv missing/a.csv",
        "train cartpole --steps 1e12 --save missing/a.agent",
        "compare cartpole --steps 1e12 --out file/results",
    ] {
        user.is_refused(line, "cannot write");
    }
}

#[test]
fn the_help_of_each_command_has_an_example_of_it() {
    let user = User::new();
    for command in
        ["compare", "train", "eval", "record", "inspect", "convert", "audit", "reproduce"]
    {
        let (help, _) = user.run(&format!("{command} --help"));
        let (_, examples) = help.split_once("\nExample").unwrap();
        assert!(examples.contains(&format!("\n  demoshape {command} ")), "{help}");
    }
}
