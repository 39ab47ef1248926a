use std::sync::Arc;

use demoshape_agents::{Fault, Learner, Network, NetworkSettings, Prior};
use demoshape_core::{Agent, Dimension, Environment, Rng, Runner, Spec, Status, Step, Transition};
use demoshape_potentials::state_action_potential;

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
