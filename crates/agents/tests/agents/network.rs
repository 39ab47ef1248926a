use std::sync::Arc;

use demoshape_agents::{Fault, Learner, Network, NetworkSettings, Prior};
use demoshape_core::{Agent, Dimension, Environment, Rng, Runner, Spec, Status, Step, Transition};
use demoshape_potentials::state_action_potential;

use crate::{line, spec, step};

/// Stand or walk along five cells. Only the end pays, and a flag says which action walks. The cell
/// is read in some `unit` from some `origin`, beside a constant and a reading of no use.
#[derive(Clone)]
struct Corridor {
    spec: Spec,
    origin: f64,
    unit: f64,
    prize: f64,
}

impl Corridor {
    fn new(origin: f64, unit: f64, prize: f64) -> Self {
        let real = |name| Dimension::real(name, f64::NEG_INFINITY, f64::INFINITY);
        let dimensions =
            vec![real("cell"), Dimension::label("flag", 2), real("noise"), real("fixed")];
        Self { spec: Spec::new("corridor", dimensions, 2, 20).unwrap(), origin, unit, prize }
    }

    fn state(&self, cell: f64, flag: f64) -> [f64; 4] {
        [self.origin + self.unit * cell, flag, 0.0, 7.0]
    }

    fn trained(&self, settings: NetworkSettings, prior: Prior, steps: usize) -> Network {
        let mut network =
            Network::new(&self.spec, NetworkSettings { gamma: 0.8, ..settings }, prior, 0).unwrap();
        let mut runner = Runner::new(self.clone(), 0);
        (0..steps).for_each(|_| _ = runner.step(&mut network));
        network
    }

    /// The value of walking is γ to the power of the steps before the last, and standing is worse.
    fn assert_solved(&self, network: &mut Network) {
        for (cell, flag) in (0..4).flat_map(|cell| [(cell, 0), (cell, 1)]) {
            let values = network.values(&self.state(f64::from(cell), flag as f64));
            let (walking, standing) = (values[flag] / self.prize, values[1 - flag] / self.prize);
            assert!((walking - 0.8_f64.powi(3 - cell)).abs() < 0.08, "{walking} in cell {cell}");
            assert!(standing < walking, "{standing} in cell {cell}");
        }
    }
}

impl Environment for Corridor {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
        state.copy_from_slice(&self.state(0.0, rng.below(2) as f64));
    }

    fn step(&mut self, state: &[f64], action: usize, rng: &mut Rng, next: &mut [f64]) -> Step {
        let cell =
            ((state[0] - self.origin) / self.unit).round() + f64::from(action as f64 == state[1]);
        next.copy_from_slice(&self.state(cell, state[1]));
        next[2] = rng.uniform(-1e3, 1e3);
        Step::new(f64::from(cell == 4.0) * self.prize, cell == 4.0)
    }
}

fn small() -> NetworkSettings {
    NetworkSettings { hidden: 24, batch: 20, ..NetworkSettings::default() }
}

#[test]
fn it_learns_the_true_values_at_any_scale_of_state_and_reward() {
    for (origin, unit, prize) in [(0.0, 1.0, 1.0), (1e9, 1e-3, 1e9), (-5.0, 1e12, 1e-9)] {
        let corridor = Corridor::new(origin, unit, prize);
        corridor.assert_solved(&mut corridor.trained(small(), Prior::None, 3000));
    }
}

#[test]
fn it_starts_from_a_prior_and_unlearns_a_wrong_one() {
    let wrong = state_action_potential(4, 2, |state, action| f64::from(action as f64 != state[1]));
    let (prior, corridor) = (Prior::Initial(Arc::new(wrong)), Corridor::new(0.0, 1.0, 1.0));
    assert_eq!(
        corridor.trained(small(), prior.clone(), 0).values(&corridor.state(0.0, 0.0)),
        [0.0, 1.0]
    );
    corridor.assert_solved(&mut corridor.trained(small(), prior, 6000));
}

#[test]
fn a_full_memory_forgets_and_learning_goes_on() {
    let corridor = Corridor::new(0.0, 1.0, 1.0);
    let mut network =
        corridor.trained(NetworkSettings { replay_capacity: 700, ..small() }, Prior::None, 3000);
    assert_eq!(network.snapshot().get::<u32>("memory.steps").unwrap().len(), 700);
    corridor.assert_solved(&mut network);
}

#[test]
fn it_learns_from_steps_that_it_only_remembers() {
    let corridor = Corridor::new(0.0, 1.0, 1.0);
    let (mut network, rng) = (corridor.trained(small(), Prior::None, 0), &mut Rng::new(0));
    let (here, there) = (corridor.state(0.0, 0.0), corridor.state(3.0, 0.0));
    let idle = Transition {
        state: &here,
        action: 0,
        reward: 0.0,
        next: &here,
        status: Status::Terminated,
        time: 0,
    };
    (0..50).for_each(|_| network.remember(&Transition { state: &there, reward: 5.0, ..idle }));
    (0..500).for_each(|_| network.observe(&idle, rng));
    assert!((network.values(&there)[0] - 5.0).abs() < 0.2);
}

#[test]
fn a_number_that_is_not_finite_stops_it_and_spoils_nothing() {
    let corridor = Corridor::new(0.0, 1.0, 1.0);
    let (mut network, state) =
        (corridor.trained(small(), Prior::None, 400), corridor.state(0.0, 0.0));
    let before = network.values(&state).to_vec();
    let step = Transition {
        state: &state,
        action: 0,
        reward: f64::NAN,
        next: &state,
        status: Status::Running,
        time: 0,
    };
    network.observe(&step, &mut Rng::new(0));
    assert_eq!(network.check(), Err(Fault::NotFinite));
    assert_eq!(network.values(&state), before);
}

#[test]
fn settings_past_the_memory_limit_are_refused() {
    let settings = NetworkSettings { replay_capacity: 1 << 30, ..small() };
    let refused = Network::new(&Corridor::new(0.0, 1.0, 1.0).spec, settings, Prior::None, 0);
    assert!(refused.err().unwrap().to_string().contains("lower learner.replay_capacity"));
}

#[test]
fn one_step_that_it_starts_with_is_not_drowned_by_its_own() {
    let corridor = Corridor::new(0.0, 1.0, 1.0);
    let (here, there) = (corridor.state(0.0, 0.0), corridor.state(3.0, 0.0));
    let status = Status::Terminated;
    let idle = Transition { state: &here, action: 0, reward: 0.0, next: &here, status, time: 0 };
    let error_if_given_at = |given_at| {
        let settings = NetworkSettings { batch: 4, ..small() };
        let (mut network, rng) = (corridor.trained(settings, Prior::None, 0), &mut Rng::new(0));
        for step in 0..400 {
            if step == given_at {
                network.remember(&Transition { state: &there, reward: 5.0, ..idle });
            }
            network.observe(&idle, rng);
        }
        (network.values(&there)[0] - 5.0).abs()
    };
    let [first, later] = [0, 1].map(error_if_given_at);
    assert!(first < 0.5 && later > 2.0, "{first} and {later}");
}

/// A network that all but stands still, on a line.
fn frozen(prior: Prior) -> Network {
    let settings = NetworkSettings { hidden: 4, batch: 4, rate: 1e-9, ..small() };
    Network::new(&spec(&line(), 2), settings, prior, 0).unwrap()
}

fn scale(network: &Network) -> f64 {
    network.snapshot().array::<f64, 1>("scale").unwrap()[0]
}

#[test]
fn a_random_action_is_held_n_steps_or_more_with_the_chance_one_in_n() {
    let mut network = Network::new(&spec(&line(), 1000), small(), Prior::None, 0).unwrap();
    let rng = &mut Rng::new(0);
    let actions = Vec::from_fn(20_000, |time| network.act(&[0.0], time, rng));
    let holds = Vec::from_iter(actions.chunk_by(|a, b| a == b).map(<[_]>::len));
    for n in [2, 5, 20] {
        let share = holds.iter().filter(|&&hold| hold >= n).count() as f64 / holds.len() as f64;
        assert!((share * n as f64 - 1.0).abs() < 0.2, "{share} for {n}");
    }
}

#[test]
fn it_rescales_at_each_doubling_and_hurries_its_first_updates() {
    let (mut network, rng) = (frozen(Prior::None), &mut Rng::new(0));
    let rescaled = Vec::from_iter((1..=1300).filter(|&n| {
        let before = scale(&network);
        network.observe(&step(0, 0, 1.0 + f64::from(n) / 1e3, Status::Terminated), rng);
        scale(&network) != before
    }));
    assert_eq!(rescaled, [300, 600, 1200]);
    let [.., updates] = network.snapshot().array::<u64, 3>("counts").unwrap();
    let due: f64 = (300..=1300).map(|n| 3000.0 / f64::from(n)).sum();
    assert!((updates as f64 - due).abs() < 50.0, "{updates} of {due}");
}

#[test]
fn an_outlier_changes_the_scale_of_what_the_prior_leaves_and_no_value() {
    let prior = Prior::Initial(Arc::new(state_action_potential(1, 2, |_, _| 4.0)));
    let (mut network, rng) = (frozen(prior), &mut Rng::new(0));
    (0..400).for_each(|_| network.observe(&step(0, 0, 5.0, Status::Terminated), rng));
    assert_eq!(scale(&network), 0.5);
    let learned = |network: &mut Network| network.values(&[0.0])[0] - 4.0;
    let before = learned(&mut network);
    network.observe(&step(0, 0, 200.0, Status::Terminated), rng);
    assert!(scale(&network) > 4.0);
    assert!((learned(&mut network) / before - 1.0).abs() < 0.01, "{before}");
}

#[test]
fn a_snapshot_whose_memory_does_not_add_up_is_refused() {
    let mut network = frozen(Prior::None);
    network.observe(&step(0, 1, 1.0, Status::Terminated), &mut Rng::new(0));
    let sound = || network.snapshot();
    assert!(frozen(Prior::None).restore(&sound()).is_ok());
    for damaged in [
        sound().with("memory.steps", [6_u32, 0]),
        sound().with("memory.newest", [0_u64]),
        sound().with("counts", [3_u64, 1, 0]),
        sound().with("counts", [0, u64::MAX, 0]),
    ] {
        assert!(frozen(Prior::None).restore(&damaged).is_err());
    }
}
