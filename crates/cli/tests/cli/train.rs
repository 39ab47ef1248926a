use demoshape::experiments::MethodName;

use crate::user::User;

const GRID: &str = "gridworld --set task.size=6";

#[test]
fn a_trained_agent_is_measured_by_eval_and_can_demonstrate() {
    let user = User::new();
    let trained = user.json(&format!("train {GRID} --steps 9000 --save a.agent"));
    assert_eq!(trained["method"], "guided");
    assert!(trained["steps"].as_u64().unwrap() >= 9000);
    assert_eq!(user.json("eval a.agent --episodes 3")["mean_return"], -9.0);
    assert_eq!(user.json("record gridworld --by a.agent --out walk.csv")["mean_return"], -9.0);
}

#[test]
fn resuming_gives_the_very_file_of_an_unbroken_run_for_every_method() {
    let user = User::new();
    let slippery = format!(
        "{GRID} --set task.slip=0.2 --set learner.replay=2 --set learner.replay_capacity=300"
    );
    for task in ["cartpole --set demo.episodes=1", &slippery] {
        for method in MethodName::ALL {
            let train = format!("train {task} --method {method} --seed 3 --force");
            user.run(&format!("{train} --steps 2500 --save whole.agent"));
            user.run(&format!("{train} --steps 700 --save parts.agent"));
            user.run(&format!("{train} --steps 2500 --save parts.agent --resume parts.agent"));
            assert!(user.read("parts.agent") == user.read("whole.agent"), "{method} on {task}");
        }
    }
}

#[test]
fn resuming_needs_neither_the_settings_nor_the_demonstration_file() {
    let user = User::new();
    user.run(&format!("record {GRID} --by noisy --out walk.csv"));
    let train = format!("train {GRID} --method d-shape --demo walk.csv");
    user.run(&format!("{train} --set episodes=30 --save whole.agent"));
    user.run(&format!("{train} --steps 100 --save parts.agent"));
    std::fs::remove_file(user.path("walk.csv")).unwrap();
    user.run("train gridworld --set episodes=30 --save parts.agent --resume parts.agent");
    assert!(user.read("parts.agent") == user.read("whole.agent"));
}

#[test]
fn resuming_refuses_anything_but_a_new_budget() {
    let user = User::new();
    user.run(&format!("record {GRID} --by good --out other.csv"));
    user.run(&format!("train {GRID} --set learner.alpha=0.5 --steps 100 --save a.agent"));
    for (change, cause) in [
        ("cartpole", "task.name = \"gridworld\", not \"cartpole\""),
        ("gridworld --set task.size=7", "task.size = 6, not 7"),
        ("gridworld --set learner.alpha=0.25", "learner.alpha = 0.5, not 0.25"),
        ("gridworld --method plain", "not [\"plain\"]"),
        ("gridworld --seed 1", "seed = 0, not 1"),
        ("gridworld --demo other.csv", "other demonstrations"),
    ] {
        user.is_refused(&format!("train {change} --resume a.agent --save b.agent"), cause);
    }
}

#[test]
fn an_agent_refuses_a_task_that_it_does_not_fit() {
    let user = User::new();
    user.run(&format!("train {GRID} --steps 100 --save a.agent"));
    user.is_refused(
        "record cartpole --by a.agent --out a.csv",
        "2 state values, but this cartpole has 4",
    );
    user.is_refused("record gridworld --set task.size=7 --by a.agent --out a.csv", "from 0 to 6");
}
