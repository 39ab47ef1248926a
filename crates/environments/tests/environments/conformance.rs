use demoshape_core::{Environment, Model, Rng, Spec, Step};
use demoshape_environments::conformance::check;
use demoshape_environments::{Acrobot, CartPole, Cliffwalk, Gridworld, Mdp, MountainCar};

#[test]
fn every_task_conforms() {
    fn conforms(mut task: impl Environment + Clone + Send + Sync) {
        check(&mut task).unwrap();
    }
    conforms(Cliffwalk::new(3).unwrap());
    conforms(Gridworld::open(4).unwrap());
    conforms(Gridworld::maze(9, 1).unwrap().with_slip(0.3).unwrap());
    conforms(Gridworld::paper(12).unwrap());
    conforms(CartPole::new());
    conforms(CartPole::paper());
    conforms(MountainCar::new());
    conforms(MountainCar::sparse());
    conforms(Acrobot::new());
    conforms(Mdp::random(12, 3, 1).unwrap());
}

/// A cliffwalk whose steps are spoiled by a function of how many it has ever taken.
struct Spoiled {
    task: Cliffwalk,
    spoil: fn(usize, &mut f64, &mut Step),
    has_model: bool,
    steps: usize,
}

impl Environment for Spoiled {
    fn spec(&self) -> &Spec {
        self.task.spec()
    }

    fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
        self.task.reset(rng, state);
    }

    fn step(&mut self, state: &[f64], action: usize, rng: &mut Rng, next: &mut [f64]) -> Step {
        let mut step = self.task.step(state, action, rng, next);
        self.steps += 1;
        (self.spoil)(self.steps, &mut next[0], &mut step);
        step
    }

    fn model(&self) -> Option<&dyn Model> {
        self.task.model().filter(|_| self.has_model)
    }
}

#[test]
fn each_kind_of_fault_is_caught() {
    let fault = |has_model, spoil| {
        let task = Cliffwalk::new(3).unwrap();
        check(&mut Spoiled { task, spoil, has_model, steps: 0 }).unwrap_err().fault
    };
    assert!(fault(false, |steps, _, step| step.reward = steps as f64).contains("one seed"));
    assert!(fault(false, |_, next, _| *next = 1.5).contains("not whole"));
    assert!(fault(false, |_, next, _| *next = 4.0).contains("in bounds"));
    assert!(fault(false, |_, _, step| step.reward = f64::NAN).contains("reward is NaN"));
    assert!(fault(true, |_, _, step| step.reward += 1.0).contains("model does not allow"));
}
