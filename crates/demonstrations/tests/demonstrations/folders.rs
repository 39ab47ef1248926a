use demoshape_demonstrations::load;

use super::*;

#[test]
fn a_file_for_each_episode_is_read_in_order_of_number() {
    let files = folder(&[
        ("run10.csv", "x,v,action,reward\n-4,5,2,0.25\n6,7,,\n"),
        ("run9.csv", "x,v,action,reward\n0.5,1,1,-1\n1.5,2,0,2\n2.5,3,,\n"),
        ("notes.txt", "3 drives"),
        ("._run9.csv", "\0"),
    ]);
    assert_eq!(load(files.path()).unwrap(), sample_without_ends());
}

#[test]
fn states_and_actions_may_come_in_files_of_their_own() {
    let files = folder(&[
        ("obs_1.csv", "0.5 1\n1.5 2\n2.5 3\n"),
        ("obs_2.csv", "-4 5\n6 7\n"),
        ("actions_1.csv", "1\n0\n"),
        ("actions_2.csv", "2\n"),
    ]);
    let expected = sample_with(|episode| Episode { rewards: None, end: None, ..episode });
    assert_eq!(load(files.path()).unwrap(), expected);

    let with = |states, actions| {
        let options = Options { actions: Some(files.path().join(actions)), ..Options::default() };
        inspect(files.path().join(states), &options, None)
    };
    let first = with("obs_1.csv", "actions_1.csv").unwrap().demonstrations;
    assert!(first.episodes().eq(expected.episodes().take(1)));
    assert_says(with("obs_1.csv", "actions_2.csv"), "3 states, but action has 1 rows");
}

#[test]
fn files_that_disagree_are_refused() {
    let files = folder(&[("1.csv", "x,v\n1,2\n3,4\n"), ("2.csv", "v,x\n1,2\n3,4\n")]);
    assert_says(load(files.path()), "2.csv: the state is in v, x, but earlier it was in x, v");
    assert_says(load(folder(&[("README.md", "")]).path()), "no data files");
}

#[test]
fn next_states_may_have_a_file_too() {
    for next in ["next_observations.csv", "observations_next.csv"] {
        let files = folder(&[
            ("observations.csv", "0.5 1\n1.5 2\n-4 5\n"),
            (next, "1.5 2\n2.5 3\n6 7\n"),
            ("actions.csv", "1\n0\n2\n"),
            ("rewards.csv", "-1\n2\n0.25\n"),
        ]);
        assert_eq!(load(files.path()).unwrap(), sample_without_ends());
    }
}

#[test]
fn descriptions_reports_and_links_add_no_episodes() {
    let files = folder(&[
        ("data/all.csv", CSV),
        ("meta/episodes.jsonl", "{\"length\": 3}"),
        ("out/report.html", ""),
        ("out/curves.csv", "seed,steps,return\n0,100,-1\n"),
    ]);
    #[cfg(unix)]
    for (target, link) in [(".", "data/here"), ("..", "data/up"), ("data/all.csv", "latest.csv")] {
        std::os::unix::fs::symlink(target, files.path().join(link)).unwrap();
    }
    assert_eq!(load(files.path()).unwrap(), sample());
}
