//! The best return of a task that only asks to be ended soon.
//!
//! With k steps left, a state that cannot yet reach an end is worth k costs, and one that is sure
//! to has its final value. Only the wave of states between those two needs a backup.

use super::Mdp;
use super::table::{Choice, Table, greater};

/// A change under this share of the value is none.
const SETTLED: f64 = 1e-12;

impl Mdp {
    /// [`Self::best_return`], if every step costs the same, and the last no more.
    pub(super) fn soonest_end_return(&self, horizon: usize) -> Option<f64> {
        let step = self.branches.iter().find(|branch| !branch.terminated)?.reward;
        let most = |terminated| if terminated { 0.0 } else { step };
        if step >= 0.0
            || self.branches.iter().any(|it| !(step..=most(it.terminated)).contains(&it.reward))
        {
            return None;
        }
        let (table, mut sources) = (Table::of(self), self.sources());
        let can_end = |state| self.branches_of(state).iter().any(|branch| branch.terminated);
        let mut has_joined = Vec::from_fn(self.states(), can_end);
        let mut wave: Vec<usize> = (0..self.states()).filter(|&state| has_joined[state]).collect();
        // −∞ stands for the floor, which is the cost of all the steps left.
        let (mut values, mut backed_up) = (vec![f64::NEG_INFINITY; self.states()], Vec::new());

        for left in 1..=horizon {
            let floor = step * (left - 1) as f64;
            let worth = |choice: &Choice| {
                let terms = table.edges(choice).iter();
                choice.reward
                    + terms
                        .map(|&(chance, next)| chance * greater(values[next as usize], floor))
                        .sum::<f64>()
            };
            let best =
                |state| table.choices(state).iter().map(worth).fold(f64::NEG_INFINITY, greater);
            backed_up.extend(wave.drain(..).map(|state| (state, best(state))));

            let tolerance = -SETTLED * (floor + step);
            for (state, value) in backed_up.drain(..) {
                // Each step more costs no more than the one before, so a value that has stopped is final.
                if greater(values[state], floor) - value > tolerance {
                    wave.push(state);
                }
                if value > floor + step + tolerance || values[state].is_finite() {
                    values[state] = value;
                    let joining = sources[state].drain(..).map(|source| source as usize);
                    wave.extend(
                        joining.filter(|&it| !std::mem::replace(&mut has_joined[it], true)),
                    );
                }
            }
            // In order, the wave reads the table from front to back.
            wave.sort();
            if wave.is_empty() {
                break;
            }
        }
        let floor = step * horizon as f64;
        Some(
            self.starts.iter().map(|&(chance, state)| chance * greater(values[state], floor)).sum(),
        )
    }

    /// For each state, those from which a step can lead to it.
    fn sources(&self) -> Vec<Vec<u32>> {
        let mut sources = vec![Vec::new(); self.states()];
        for state in 0..self.states() {
            for branch in self.branches_of(state).iter().filter(|branch| !branch.terminated) {
                if sources[branch.next].last() != Some(&(state as u32)) {
                    sources[branch.next].push(state as u32);
                }
            }
        }
        sources
    }
}
