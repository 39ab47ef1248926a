//! `version-1.agent` was made by `demoshape train version-1.toml --save version-1.agent`.

use demoshape::experiments::training::TrainedAgent;

use crate::user::User;

const SAMPLE: &[u8] = include_bytes!("samples/version-1.agent");

#[test]
fn a_file_of_version_1_still_plays_and_resumes() {
    let user = User::new();
    user.write("old.agent", SAMPLE);
    assert_eq!(user.json("eval old.agent")["mean_return"], -3.0);
    let resumed = user.json("train gridworld --steps 2400 --resume old.agent --save new.agent");
    assert_eq!(resumed["method"], "similarity");
    assert!(resumed["steps"].as_u64().unwrap() >= 2400);
    assert_eq!(user.json("eval new.agent")["mean_return"], -3.0);
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    assert!(TrainedAgent::from_bytes(SAMPLE).is_ok());
    for at in 0..SAMPLE.len() {
        assert!(TrainedAgent::from_bytes(&SAMPLE[..at]).is_err(), "cut at {at}");
        for bit in 0..8 {
            let mut bytes = SAMPLE.to_vec();
            bytes[at] ^= 1 << bit;
            assert!(TrainedAgent::from_bytes(&bytes).is_err(), "bit {bit} of byte {at}");
        }
    }
}

#[test]
fn a_file_that_is_no_whole_agent_is_named_for_what_it_is() {
    let user = User::new();
    user.write("cut.agent", &SAMPLE[..100]);
    user.write("text.agent", "weights");
    user.run("record cliffwalk --by good --out walk.demo");
    user.is_refused("eval cut.agent", "cut.agent: the file is cut off");
    user.is_refused("eval text.agent", "not a demoshape agent file");
    user.is_refused("eval walk.demo", "\"demonstrations\"");
}

/// What release 0.1.0 saved.
fn released(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/cli/samples/0.1.0/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_agents_of_the_first_release_play_as_well_as_they_did_and_resume() {
    for (name, task, mean_return) in [
        ("guided-table", "gridworld", -7.0),
        ("guided-tiles", "mountaincar", -109.2),
        ("plain-tiles", "mountaincar", -184.4),
        ("similarity-reward", "gridworld", -7.0),
        ("d-shape", "gridworld", -7.0),
        ("hat-reuse", "gridworld", -7.0),
        ("hat-extra-action", "gridworld", -7.0),
        ("imitation", "gridworld", -7.0),
    ] {
        let user = User::new();
        user.write("old.agent", released(&format!("{name}.agent")));
        let played = user.json("eval old.agent --episodes 5")["mean_return"].as_f64().unwrap();
        assert!(played >= mean_return, "{name}: {played}");
        let resumed =
            user.json(&format!("train {task} --steps 9000 --resume old.agent --save new.agent"));
        assert!(resumed["steps"].as_u64().unwrap() >= 9000, "{name}");
    }
}
