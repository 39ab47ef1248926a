use demoshape::experiments::MethodName;

use crate::user::User;

const MISLED: &str =
    "audit gridworld --set task.size=6 --set demo.by=misleading --set learner.gamma=0.95";

#[test]
fn only_manhattan_and_imitation_lose_the_optimal_policy_to_a_misleading_demonstration() {
    let user = User::new();
    for method in MethodName::ALL {
        let audit = user.json(&format!("{MISLED} --set potential.scale=20 --method {method}"));
        let is_sound = !matches!(method, MethodName::Manhattan | MethodName::Imitation);
        assert_eq!(audit["preserves_optimal_policy"], is_sound, "{method}");
        assert_eq!(audit["potential_based"], is_sound, "{method}");
        assert_eq!(audit["witness"].is_null(), is_sound, "{method}");
    }
}

#[test]
fn each_mistake_is_caught_with_each_kind_of_potential_where_it_does_harm() {
    let user = User::new();
    for (method, mistake, scale, by) in [
        ("similarity", "act-on-learned", 20, "good"),
        ("similarity", "plain-bonus", 20, "good"),
        ("similarity", "wrong-gamma", 200, "good"),
        ("similarity-state", "plain-bonus", 20, "good"),
        ("similarity-state", "wrong-gamma", 200, "good"),
        ("goal-distance", "terminal-potential", 20, "misleading"),
        ("goal-distance", "wrong-gamma", 200, "misleading"),
        ("d-shape", "plain-bonus", 20, "misleading"),
    ] {
        let changes =
            format!("--set potential.scale={scale} --set demo.by={by} --mistake {mistake}");
        let audit = user.json(&format!("{MISLED} --method {method} {changes}"));
        assert_eq!(audit["preserves_optimal_policy"], false, "{method} with {mistake}");
        assert_ne!(audit["witness"]["action"], audit["witness"]["optimal_action"]);
    }
}

#[test]
fn an_audit_that_cannot_be_made_says_why() {
    let user = User::new();
    user.is_refused("audit cartpole --method guided", "cartpole is not a finite task");
    user.is_refused(
        "audit cliffwalk --method plain --mistake wrong-gamma",
        "plain has no potential",
    );
    user.is_refused(
        "audit cliffwalk --method d-shape --mistake act-on-learned",
        "state and action",
    );
}

#[test]
fn pairs_of_state_and_time_are_called_so_whatever_the_verdict() {
    let user = User::new();
    for (method, is_timed) in [("d-shape", true), ("manhattan", true), ("similarity", false)] {
        let (text, _) = user.run(&format!("{MISLED} --set potential.scale=20 --method {method}"));
        assert_eq!(text.contains("pairs of state and time (γ"), is_timed, "{text}");
    }
}
