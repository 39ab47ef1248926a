//! Rows that hold a final state, though they have an action and a reward.

use super::rows::{Rows, raised};
use crate::names::words;

impl Rows {
    /// Blanks the steps beside final states, and returns how many of those came from a reset.
    pub(super) fn blank_final_rows(&mut self, starts: &mut [usize]) -> usize {
        let (finals, are_resets) =
            self.last_rows().map_or_else(|| (self.resets(), true), |it| (it, false));
        let is_paid = |&row: &usize| self.rewards.iter().any(|it| it.values[row].abs() > 0.0);
        if finals.iter().any(is_paid) {
            return 0;
        }
        for column in self.actions.iter_mut().chain(&mut self.rewards) {
            let width = column.width();
            finals.iter().for_each(|row| column.values[row * width..][..width].fill(f64::NAN));
        }
        if !are_resets {
            return 0;
        }
        starts.iter_mut().filter(|row| finals.binary_search(row).is_ok()).for_each(|row| *row += 1);
        finals.len()
    }

    /// RLDS flags the final state itself, with `is_last`.
    fn last_rows(&self) -> Option<Vec<usize>> {
        let named = |name: &str| {
            let mut columns = self.marks.iter().map(|(_, column)| column);
            columns
                .find(|it| it.rows == self.states.rows && words(&it.name).concat().ends_with(name))
        };
        let is_rlds = self.next.is_none() && named("isfirst").or(named("isterminal")).is_some();
        Some(raised(&named("islast").filter(|_| is_rlds)?.values).collect())
    }

    /// Gymnasium's vector environments spend the step after an end on the reset. These are the
    /// rows after the flags, if they hold final states and not first ones.
    fn resets(&self) -> Vec<usize> {
        let rows = self.states.rows;
        let mut after =
            Vec::from_iter(self.flags().flat_map(|it| raised(&it.values)).map(|row| row + 1));
        after.sort();
        after.dedup();
        after.retain(|&row| row < rows && !self.has_no_step(row));
        let is_step = |&row: &usize| self.is_flagged(row) || self.breaks_after(row - 1);
        let is_first = |row| self.states.row(row) == self.states.row(0);
        // A sample shows how the logger works.
        let sample = after.iter().copied().take(200);
        let begins = |row: usize| is_first(row) || self.leaps_after(row - 1);
        let begins_late = |&row: &usize| {
            row + 1 < rows
                && !is_first(row)
                && (is_first(row + 1) || begins(row + 1) && !begins(row))
        };
        // The other sign is that these rows, and no others, pay nothing.
        let unpaid = self.rewards.iter().flat_map(|it| &it.values).filter(|&&it| it == 0.0).count();
        let are_resets = unpaid == after.len() && 4 * unpaid < rows && !sample.clone().any(begins)
            || 2 * sample.clone().filter(begins_late).count() > sample.len();
        if are_resets && !after.iter().any(is_step) { after } else { Vec::new() }
    }
}
