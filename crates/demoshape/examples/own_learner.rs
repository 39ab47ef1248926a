//! A learner of your own, which takes only a potential from demoshape.

use std::collections::HashMap;
use std::error::Error;

use demoshape::environments::{Demonstrator, Gridworld};
use demoshape::potentials::{Discount, Successor, shaping_reward};
use demoshape::{Agent, Environment, Rng, Runner, Status, Transition, fixed_potential, record};

/// Q-learning on a table, from the task's reward plus the shaping reward of `potential`.
struct Learner<P> {
    values: HashMap<[usize; 2], [f64; 4]>,
    discount: Discount,
    potential: P,
}

impl<P> Learner<P> {
    fn values(&mut self, state: &[f64]) -> &mut [f64; 4] {
        self.values.entry([state[0] as usize, state[1] as usize]).or_default()
    }
}

impl<P: Fn(&[f64]) -> f64> Agent for Learner<P> {
    fn act(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        let values = self.values(state);
        let best = (0..4).max_by(|&a, &b| values[a].total_cmp(&values[b]));
        best.filter(|_| !rng.chance(0.05)).unwrap_or_else(|| rng.below(4))
    }

    fn observe(&mut self, step: &Transition<'_>, _rng: &mut Rng) {
        // Only termination ends the potential and the value. A time limit keeps both.
        let (to, best) = match step.status {
            Status::Terminated => (Successor::Terminal, 0.0),
            _ => (
                Successor::Potential((self.potential)(step.next)),
                self.values(step.next).iter().copied().fold(f64::MIN, f64::max),
            ),
        };
        let bonus = shaping_reward(self.discount, (self.potential)(step.state), to);
        let target = step.reward + bonus + self.discount.get() * best;
        self.values(step.state)[step.action] = target;
    }
}

fn mean_return(maze: &Gridworld, discount: Discount, potential: impl Fn(&[f64]) -> f64) -> f64 {
    let mut learner = Learner { values: HashMap::new(), discount, potential };
    let mut runner = Runner::new(maze.clone(), 0);
    (0..100).map(|_| runner.episode(&mut learner)).sum::<f64>() / 100.0
}

fn main() -> Result<(), Box<dyn Error>> {
    let (maze, discount) = (Gridworld::maze(21, 0)?, Discount::new(0.99)?);
    // With a file, this is `demoshape::load("walks.csv")?`.
    let mut script = maze.demonstrator(Demonstrator::Noisy);
    let walks = record(&mut Runner::new(maze.clone(), 1), &mut *script.agent, 3)?;
    let progress = fixed_potential(&walks, maze.spec().dimensions(), discount.get())?;

    let shaped = mean_return(&maze, discount, |state| progress.at(state));
    let plain = mean_return(&maze, discount, |_| 0.0);
    println!("mean return of the first 100 episodes: {shaped:.1} shaped, {plain:.1} plain");
    assert!(shaped > plain);
    Ok(())
}
