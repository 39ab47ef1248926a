use demoshape_demonstrations::load;

use super::*;

#[test]
fn minari_episodes_come_in_order_with_their_dicts_flattened() {
    let episode = |states, end| Episode {
        states,
        actions: Some(&[1, 0]),
        rewards: Some(&[-1.0, 20.0]),
        end: Some(end),
        ..Episode::default()
    };
    assert!(load(sample_path("minari.hdf5")).unwrap().episodes().eq([
        episode(&[2.0, 7.0, 0.5, 8.0, 1.5, 9.0], Status::Terminated),
        episode(&[10.0, 7.0, 0.5, 8.0, 1.5, 9.0], Status::Truncated),
    ]));
}

#[test]
fn d4rl_ends_at_terminals_and_timeouts() {
    let text = "x,v,action,terminated,truncated\n0,1,2,0,0\n2,3,0,1,0\n4,5,1,0,0\n6,7,1,0,1\n";
    assert_eq!(load(sample_path("d4rl.hdf5")).unwrap(), read(text));
}

#[test]
fn damage_gives_errors() {
    assert_survives_damage(&std::fs::read(sample_path("d4rl.hdf5")).unwrap());
}
