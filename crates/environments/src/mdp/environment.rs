use demoshape_core::{Environment, Model, Outcome, Rng, Spec, Step};

use super::{Branch, Mdp};
use crate::conformance::admits;

impl Environment for Mdp {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
        state[0] = draw(&self.starts, |start| start.0, rng).1 as f64;
    }

    #[inline]
    fn step(&mut self, state: &[f64], action: usize, rng: &mut Rng, next: &mut [f64]) -> Step {
        let branches = self.branches(state[0] as usize, action);
        let branch = draw(branches, |branch| branch.probability, rng);
        next[0] = branch.next as f64;
        Step::new(branch.reward, branch.terminated)
    }

    fn model(&self) -> Option<&dyn Model> {
        Some(self)
    }
}

impl Model for Mdp {
    fn outcomes(&self, state: &[f64], action: usize, visit: &mut dyn FnMut(Outcome<'_>)) {
        if admits(&self.spec, state, action) {
            for branch in self.branches(state[0] as usize, action) {
                let Branch { probability, next, reward, terminated } = *branch;
                visit(Outcome { probability, next: &[next as f64], reward, terminated });
            }
        }
    }

    fn can_start(&self, state: &[f64]) -> bool {
        self.starts.iter().any(|start| state == [start.1 as f64])
    }

    fn starts(&self) -> Option<Vec<(f64, Vec<f64>)>> {
        Some(self.starts.iter().map(|&(chance, state)| (chance, vec![state as f64])).collect())
    }
}

impl Mdp {
    /// The return of one episode of at most `horizon` steps, in which `policy` is given state numbers.
    pub fn sample_return(
        &self,
        mut policy: impl FnMut(usize, &mut Rng) -> usize,
        horizon: usize,
        rng: &mut Rng,
    ) -> f64 {
        let (mut state, mut total) = (draw(&self.starts, |start| start.0, rng).1, 0.0);
        for _ in 0..horizon {
            let branch = draw(self.branches(state, policy(state, rng)), |it| it.probability, rng);
            (state, total) = (branch.next, total + branch.reward);
            if branch.terminated {
                break;
            }
        }
        total
    }
}

#[inline]
fn draw<'a, T>(items: &'a [T], probability: impl Fn(&T) -> f64, rng: &mut Rng) -> &'a T {
    let mut left = rng.uniform(0.0, 1.0);
    let drawn = items.iter().find(|item| {
        left -= probability(item);
        left < 0.0
    });
    drawn.unwrap_or(&items[items.len() - 1])
}
