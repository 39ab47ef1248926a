//! Where a log was taken up again, and whether an episode runs on there.

use super::rows::Rows;
use crate::names::Role;
use crate::table::{Column, Origin};

/// The tables as one if they are shards of one log, which were cut with no regard to episodes.
pub(super) fn join_shards(mut tables: Vec<Rows>) -> Vec<Rows> {
    let [first, .., last] = &tables[..] else { return tables };
    let name = format!("{} to {}", first.states.origin.file, last.states.origin.file);
    let are_even = tables.iter().rev().skip(1).all(|it| it.states.rows == first.states.rows);
    // Files of one episode each, and of one length, would all end alike.
    let has_flag = |rows: &Rows| (0..rows.states.rows).any(|row| rows.is_flagged(row));
    let flagged = tables.iter().rev().skip(1).filter(|&rows| are_even && has_flag(rows)).count();
    let end_unalike = (1..tables.len() - 1).contains(&flagged);
    let are_shards = tables.array_windows().any(|[a, b]| a.may_run_on(b, are_even))
        && (first.next.is_some() || end_unalike || tables.iter().any(Rows::holds_several_episodes));
    let shape = |rows: &mut Rows| {
        let length = rows.states.rows;
        Vec::from_iter(rows.columns().map(|it| (it.rows == length).then(|| it.width())))
    };
    let shapes = Vec::from_iter(tables.iter_mut().take_while(|_| are_shards).map(shape));
    if !are_shards || shapes.iter().any(|shape| *shape != shapes[0] || shape.contains(&None)) {
        return tables;
    }
    let joined = tables.into_iter().reduce(|mut all, mut more| {
        let rows = all.states.rows;
        all.seams.extend([0].iter().chain(&more.seams).map(|row| rows + row));
        all.columns().zip(more.columns()).for_each(|(all, more)| all.append(std::mem::take(more)));
        all
    });
    let origin = std::sync::Arc::new(Origin::new(name));
    let mut tables = Vec::from_iter(joined);
    tables.iter_mut().flat_map(Rows::columns).for_each(|column| column.origin = origin.clone());
    tables
}

impl Rows {
    /// Whether the first episode of `other`, which is the next file, may have begun here.
    /// If only flags mark episodes, that takes files that `are_even` in length.
    fn may_run_on(&self, other: &Self, are_even: bool) -> bool {
        let rows = self.states.rows;
        let across = |role, row: usize| {
            let marks = self.marks(role, rows).zip(other.marks(role, other.states.rows));
            marks.map(move |(before, after)| (before[row], after[0]))
        };
        let is_same = |&row: &usize| across(Role::Episode, row).all(|(a, b)| a == b);
        let Some(last) = (0..rows).rfind(is_same) else { return false };
        let next = self.next.as_ref().filter(|next| next.rows == rows);
        let signs = across(Role::Step, last).map(|(before, after)| before < after);
        let signs = signs.chain(across(Role::Start, last).map(|(_, after)| after != 1.0));
        let signs = Vec::from_iter(signs.chain(next.map(|it| it.row(last) == other.states.row(0))));
        let is_named = across(Role::Episode, last).next().is_some();
        // After a flag, only the final state of a named episode can follow.
        let is_open = !self.is_flagged(last) || is_named && !signs.is_empty();
        let has_step = |it: &Column| it.rows == rows && !it.row(last)[0].is_nan();
        self.states.origin.file != other.states.origin.file
            && is_open
            && self.actions.as_ref().is_none_or(has_step)
            && (!signs.is_empty() || last + 1 == rows && (are_even || is_named))
            && !signs.contains(&false)
    }

    fn holds_several_episodes(&self) -> bool {
        let rows = self.states.rows;
        let goes_on_after_flag = |row| self.is_flagged(row - 2) && !self.is_flagged(row);
        !self.starts(rows).is_empty() || (2..rows).any(goes_on_after_flag)
    }

    /// Keeps the seams that part episodes and have no other mark, and counts them.
    pub(super) fn settle_seams(&mut self, starts: &[usize]) -> usize {
        let (rows, mut seams) = (self.states.rows, std::mem::take(&mut self.seams));
        seams.retain(|&row| (1..rows).contains(&row) && self.next.is_none());
        seams.sort();
        seams.dedup();
        // A log that marks its episodes, and is taken up every so many rows, was only flushed.
        let is_marked = !starts.is_empty() || self.flags().next().is_some();
        if is_marked && seams.len() > 1 && seams.iter().all(|row| row % seams[0] == 0) {
            return 0;
        }
        let is_settled = |row: usize| {
            starts.binary_search(&row).is_ok()
                || self.is_flagged(row - 1)
                || self.has_no_step(row - 1)
                || self.marks(Role::Step, rows).any(|steps| steps[row] == steps[row - 1] + 1.0)
        };
        seams.retain(|&row| !is_settled(row));
        let leaps = Vec::from_iter(seams.iter().copied().filter(|row| self.leaps_after(row - 1)));
        self.seams = if !is_marked && 2 * leaps.len() >= seams.len() { seams } else { leaps };
        self.seams.len()
    }
}
