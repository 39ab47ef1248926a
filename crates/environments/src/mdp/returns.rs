//! Expected undiscounted returns from the start, within a horizon.

use super::Mdp;
use super::iteration::largest;
use super::table::Table;

/// A chance of being in a state that is too small to change a sum of floats.
const NEGLIGIBLE: f64 = 1e-20;

impl Mdp {
    /// The best expected return within `horizon` steps, for a player who may watch the clock.
    pub fn best_return(&self, horizon: usize) -> f64 {
        self.shortest_route_return(horizon)
            .or_else(|| self.soonest_end_return(horizon))
            .unwrap_or_else(|| {
                let table = Table::of(self);
                let (mut values, mut shorter) =
                    (vec![0.0; self.states()], vec![0.0; self.states()]);
                for steps in 1..=horizon {
                    std::mem::swap(&mut values, &mut shorter);
                    table.sweep(1.0, &shorter, &mut values);
                    // No later sweep changes anything by more than this one did.
                    let change = || largest(values.iter().zip(&shorter).map(|(a, b)| a - b));
                    if steps % 8 == 0 && change() <= 1e-14 * largest(values.iter().copied()) {
                        break;
                    }
                }
                self.starts.iter().map(|&(chance, state)| chance * values[state]).sum()
            })
    }

    /// The expected return within `horizon` steps of taking `policy[state]` in every state.
    ///
    /// # Panics
    /// If `policy` lacks an action for a state that it reaches.
    pub fn policy_return(&self, policy: &[usize], horizon: usize) -> f64 {
        let mut spread = self.starts.clone();
        let (mut chances, mut reached) = (vec![0.0; self.states()], Vec::new());
        let mut total = 0.0;
        for _ in 0..horizon {
            for (chance, state) in spread.drain(..) {
                for branch in self.branches(state, policy[state]) {
                    let chance = chance * branch.probability;
                    total += chance * branch.reward;
                    if !branch.terminated && chance > NEGLIGIBLE {
                        if chances[branch.next] == 0.0 {
                            reached.push(branch.next);
                        }
                        chances[branch.next] += chance;
                    }
                }
            }
            if reached.is_empty() {
                break;
            }
            spread.extend(reached.drain(..).map(|next| (std::mem::take(&mut chances[next]), next)));
        }
        total
    }

    /// Where nothing is random and every step but the last costs the same, a search finds the best
    /// return in one pass, however long the route.
    fn shortest_route_return(&self, horizon: usize) -> Option<f64> {
        let mut onward = self.branches.iter().filter(|branch| !branch.terminated);
        let step = onward.next()?.reward;
        let is_certain = self.starts.len() == 1 && self.branches.len() == self.offsets.len() - 1;
        if !is_certain || step > 0.0 || onward.any(|branch| branch.reward != step) {
            return None;
        }
        let mut best = f64::NEG_INFINITY;
        for (state, depth) in self.depths().into_iter().enumerate() {
            let Some(depth) = depth.filter(|&depth| depth < horizon) else { continue };
            for last in self.branches_of(state).iter().filter(|branch| branch.terminated) {
                best = best.max(step * depth as f64 + last.reward);
            }
        }
        // Otherwise it may pay to run out the clock.
        (best >= step * horizon as f64).then_some(best)
    }
}
