use demoshape_core::{Dimension, Policy, Rng, Runner, Spec};
use demoshape_demonstrations::ContinuousActions;
use demoshape_demonstrations::{Recorder, load, record};
use demoshape_environments::MountainCar;
use proptest::prelude::*;

use super::*;

#[test]
fn counts_follow_from_the_episodes() {
    let all = sample();
    assert_eq!((all.steps(), all.state_dim(), all.mean_return()), (3, 2, Some(0.625)));
    let states = all.states_only();
    assert_eq!((states.steps(), states.has_actions(), states.mean_return()), (3, false, None));
    assert_eq!(states.episodes().next().unwrap().end, Some(Status::Terminated));
}

#[test]
fn arrays_may_hold_the_final_states_or_not() {
    let states = [EPISODES[0].states, EPISODES[1].states].concat();
    let starts = Some(&[true, false, false, true, false][..]);
    let make = |actions, rewards| Demonstrations::from_arrays(2, &states, actions, rewards, starts);
    let all = make(Some(&[1, 0, 2]), Some(&[-1.0, 2.0, 0.25])).unwrap();
    assert_eq!(all, sample_without_ends());
    assert_eq!(make(Some(&[0; 5]), None).unwrap().steps(), 5);
    assert_says(make(Some(&[0; 4]), None), "5 states, but 4 actions");
}

#[test]
fn unsound_values_are_refused_with_their_place() {
    let make = |dim, states| Demonstrations::from_arrays(dim, states, None, None, None);
    assert_says(make(2, &[]), "empty");
    assert_says(make(0, &[1.0]), "1 to 4096 values");
    assert_says(make(2, &[1.0, 2.0, 3.0]), "3 values do not make states of 2");
    assert_says(make(1, &[1.0, f64::NAN]), "episode 0, step 1: the state holds NaN");
}

#[test]
fn deserialising_checks_as_much_as_constructing() {
    let text = serde_json::to_string(&sample()).unwrap();
    assert_eq!(serde_json::from_str::<Demonstrations>(&text).unwrap(), sample());
    for (right, wrong) in
        [("\"state_dim\":2", "\"state_dim\":4"), ("\"states\":6", "\"states\":60")]
    {
        assert!(serde_json::from_str::<Demonstrations>(&text.replace(right, wrong)).is_err());
    }
}

#[test]
fn the_first_steps_end_in_a_truncated_episode() {
    let first = Episode {
        states: &[0.5, 1.0, 1.5, 2.0],
        actions: Some(&[1]),
        rewards: Some(&[-1.0]),
        end: Some(Status::Truncated),
        ..Episode::default()
    };
    assert!(sample().first_steps(1).episodes().eq([first]));
    assert!(sample().first_steps(2).episodes().eq([EPISODES[0]]));
    assert_eq!(sample().first_steps(9), sample());
}

#[test]
fn a_misfit_in_merged_files_names_its_own_file() {
    let files = folder(&[("a.csv", "s0,action\n1,0\n2,0\n"), ("b.csv", "s0,action\n1,0\n7,3\n")]);
    let parts = ["a.csv", "b.csv"].map(|name| load(files.path().join(name)).unwrap());
    let all = Demonstrations::merge(parts).unwrap();
    let spec = |high, actions| Spec::new("t", vec![Dimension::integer("n", 0, high)], actions, 9);
    all.check_fits(&spec(7, 4).unwrap()).unwrap();
    assert_says(all.check_fits(&spec(7, 3).unwrap()), "b.csv, episode 0, step 1: the action is 3");
    assert_says(all.check_fits(&spec(6, 4).unwrap()), "b.csv, episode 0, step 1: n is 7");
    assert_says(all.check_fits(MountainCar::new().spec()), "1 values, but mountaincar has 2");
    assert_says(Demonstrations::merge([all, sample()]), "2 values, but earlier ones have 1");
}

#[test]
fn an_unfinished_recording_is_kept_as_truncated() {
    let mut agent = Policy(|_: &[f64], _: &mut Rng| 2);
    let mut runner = Runner::new(MountainCar::new(), 1);
    let mut recorder = Recorder::new(2);
    for _ in 0..3 {
        let seed = runner.episode_seed();
        recorder.push(&runner.step(&mut agent), seed);
    }
    let whole = record(&mut Runner::new(MountainCar::new(), 1), &mut agent, 1).unwrap();
    assert_eq!(recorder.finish().unwrap(), whole.first_steps(3));
    assert_says(Recorder::new(2).finish(), "empty");
}

#[test]
fn our_csv_is_written_as_documented() {
    let files = TempDir::new().unwrap();
    sample().save(files.path().join("a.csv"), false).unwrap();
    assert_eq!(std::fs::read_to_string(files.path().join("a.csv")).unwrap(), CSV);
    assert_says(sample().save(files.path().join("a.txt"), false), ".csv or .demo");
}

prop_compose! {
    /// An episode of any shape, with any finite numbers.
    fn any_episode(dim: usize)(
        states in prop::collection::vec(prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL, 2..6),
        values in prop::collection::vec(prop_oneof![Just(0.0), Just(1.0), -2.0..2.0], 10),
        has in any::<[bool; 3]>(),
        end in prop::option::of(any::<bool>()),
        seed in prop::option::of(0..1u64 << 53),
    ) -> Demonstrations {
        let steps = states.len() - usize::from(has[2]);
        let episode = Episode {
            states: &states,
            actions: (has[0] && dim == 0).then_some(&[3, 0, 1, 4095, 2][..steps]),
            continuous_actions: (has[0] && dim > 0)
                .then_some(ContinuousActions { dim, values: &values[..steps * dim] }),
            rewards: has[1].then_some(&states[..steps]),
            end: end.map(|terminated| Status::from_flags(terminated, true)),
seed,
        };
        Demonstrations::from_episodes(1, [episode]).unwrap()
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn both_formats_keep_everything(
        parts in (0..3usize).prop_flat_map(|dim| prop::collection::vec(any_episode(dim), 1..4)),
    ) {
        let (all, files) = (Demonstrations::merge(parts).unwrap(), TempDir::new().unwrap());
        for path in ["a.csv", "a.demo"].map(|name| files.path().join(name)) {
            all.save(&path, false).unwrap();
            prop_assert_eq!(&load(path).unwrap(), &all);
        }
    }
}
