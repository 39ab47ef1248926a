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

#[test]
fn lzf_a_user_block_and_a_ring_that_wrapped_hold_the_same_steps() {
    let rows = (0..40).map(|row| format!("{}.5,1,{},{}\n", row / 4, row % 3, row == 24));
    let expected = read(format!("x,v,action,terminated\n{}", String::from_iter(rows)));
    for name in ["lzf.hdf5", "tianshou.hdf5"] {
        assert_eq!(load(sample_path(name)).unwrap(), expected, "{name}");
    }
}
