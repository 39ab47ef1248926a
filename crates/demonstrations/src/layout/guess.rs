//! Finding the state and the action among columns whose names do not say.

use demoshape_core::{Environment, Kind, Model, Spec};
use demoshape_replay::{Dynamics, Link, one_hot_width};

use crate::error::invalid;
use crate::names::{is_nameless, list};
use crate::table::{Column, Table, width};
use crate::{Error, Result};

/// The most rows, and the most unknown columns, that are tried out.
const ROWS: usize = 500;
const COLUMNS: usize = 64;
/// With no task, a column of greater numbers is not suspected of holding actions.
const ACTIONS: usize = 64;
/// Names that people give to actions, and also to parts of a state.
const MAYBE_ACTIONS: [&str; 6] = ["mode", "key", "button", "input", "option", "u"];

/// The places of the state's columns, and of the action's if it was looked for and found.
type Reading = (Vec<usize>, Option<usize>);

pub(super) struct Guess<'a> {
    pub(super) tables: &'a [Table],
    /// The state's columns and the action's, if they are known.
    pub(super) states: &'a [usize],
    pub(super) action: Option<usize>,
    pub(super) unknown: Vec<usize>,
    pub(super) seeks_action: bool,
}

impl Guess<'_> {
    pub(super) fn decide(mut self, task: Option<&dyn Environment>) -> Result<Reading> {
        let Some(task) = task else { return self.without_task() };
        let (columns, spec) = (&self.tables[0].columns, task.spec());
        let known = !self.states.is_empty();
        if !known && Some(width(columns, &self.unknown)) == one_hot_width(spec) && self.is_binary()
        {
            return Ok((self.unknown, None));
        }
        if !known && width(columns, &self.unknown) > spec.state_dim() {
            let mut steady = self.unknown.clone();
            steady.retain(|&at| !self.counts_rows(at));
            if width(columns, &steady) >= spec.state_dim() {
                self.unknown = steady;
            }
        }
        if !known && width(columns, &self.unknown) <= spec.state_dim() {
            return Ok((self.in_order(task), None));
        }

        let blocks = if known { vec![self.states.to_vec()] } else { self.blocks(spec) };
        let mut actions = self.unknown.clone();
        actions.retain(|&at| self.could_be_action(at, spec.actions()));
        if known && (actions.is_empty() || width(columns, self.states) != spec.state_dim()) {
            return Ok((self.states.to_vec(), None));
        }
        if let Some(model) = task.model().filter(|_| self.unknown.len() <= COLUMNS) {
            let scored = blocks.iter().flat_map(|block| self.replay(block, &actions, spec, model));
            let mut scored: Vec<_> = scored.filter(|(score, _)| *score >= 0.3).collect();
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            match &scored[..] {
                [(best, _), (second, _), ..] if best == second => return Err(self.ambiguous()),
                [(_, reading), ..] => return Ok(reading.clone()),
                [] => {}
            }
        }
        if known {
            return Ok((self.states.to_vec(), None));
        }
        // Without a replay, only a state with one more column beside it is plain enough.
        let whole = blocks.into_iter().filter(|block| block.len() + 1 == self.unknown.len());
        let mut readings = whole.filter_map(|block| {
            let action = *actions.iter().find(|action| !block.contains(action))?;
            Some((block, Some(action)))
        });
        readings.next().filter(|_| readings.next().is_none()).ok_or_else(|| {
            let (has, task, needs) = (width(columns, &self.unknown), spec.name(), spec.state_dim());
            invalid!("{has} values could be the state, but {task} has {needs}").help(self.help())
        })
    }

    fn without_task(self) -> Result<Reading> {
        if !self.states.is_empty() {
            return Ok((self.states.to_vec(), None));
        }
        let columns = &self.tables[0].columns;
        let (first, last) = (self.unknown.first(), self.unknown.last());
        let has_reals = self.unknown.iter().any(|&at| !self.is_whole(at));
        let is_doubtful = |at: &usize| {
            let stands_out = has_reals && (Some(at) == first || Some(at) == last);
            let may_name_one = MAYBE_ACTIONS.contains(&&*columns[*at].name.to_lowercase());
            self.counts_rows(*at)
                || (stands_out || may_name_one || is_nameless(&columns[*at].name))
                    && self.could_be_action(*at, ACTIONS)
        };
        if self.unknown.len() > 1 && self.unknown.iter().any(is_doubtful) {
            return Err(self.ambiguous());
        }
        Ok((self.unknown, None))
    }

    fn ambiguous(&self) -> Error {
        let names = list(self.unknown.iter().map(|&at| &self.tables[0].columns[at].name));
        invalid!("columns {names} can be read in more than one way").help(self.help())
    }

    /// The option for the likeliest reading.
    fn help(&self) -> String {
        let mut states = self.unknown.clone();
        states.retain(|&at| !self.counts_rows(at));
        let mut actions = states.clone();
        actions.retain(|&at| states.len() > 1 && self.could_be_action(at, ACTIONS));
        if let Some(first) = states.iter().position(|&at| !self.is_whole(at)) {
            states = states[first..].iter().copied().take_while(|&at| !self.is_whole(at)).collect();
        }
        let action = actions.iter().find(|&at| Some(at) > states.last()).or(actions.last());
        states.retain(|at| Some(at) != action);
        let action = action.map(|at| format!(",action={}", at + 1));
        let runs = states.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{}-{}", first + 1, last + 1),
            _ => (run[0] + 1).to_string(),
        });
        let states = runs.collect::<Vec<_>>().join(",");
        let action = action.unwrap_or_default();
        format!("say what the columns are, such as --columns state={states}{action}")
    }

    fn parts(&self, at: usize) -> impl Iterator<Item = &Column> + Clone {
        self.tables.iter().map(move |table| &table.columns[at])
    }

    /// Whether it only ever rises, as an index or a clock does. In a short file, a state might too.
    fn counts_rows(&self, at: usize) -> bool {
        let rises =
            |column: &Column| column.width() == 1 && column.values.is_sorted_by(|a, b| a < b);
        let steps = self.parts(at).flat_map(|column| column.values.windows(2));
        let steps = steps.map(|pair| pair[1] - pair[0]);
        self.parts(at).all(rises) && steps.clone().nth(30).is_some() && {
            let (low, high) =
                steps.fold((f64::MAX, 0.0), |(low, high), step| (step.min(low), step.max(high)));
            // A position that speeds up from rest rises too, but not evenly.
            high <= 3.0 * low
        }
    }

    fn could_be_action(&self, at: usize, actions: usize) -> bool {
        let is_action =
            |v: &f64| v.is_nan() || v.fract() == 0.0 && (0.0..actions as f64).contains(v);
        self.seeks_action
            && self
                .parts(at)
                .all(|column| column.width() == 1 && column.values.iter().all(is_action))
    }

    fn is_binary(&self) -> bool {
        let mut values =
            self.unknown.iter().flat_map(|&at| self.parts(at)).flat_map(|it| &it.values);
        values.all(|&value| value == 0.0 || value == 1.0)
    }

    fn is_whole(&self, at: usize) -> bool {
        !self.parts(at).flat_map(|column| &column.values).any(|value| value.fract().abs() > 0.0)
    }

    /// The unknown columns, in another order if only that replays: `x, y` for row and column.
    fn in_order(&self, task: &dyn Environment) -> Vec<usize> {
        let (spec, as_is) = (task.spec(), self.unknown.clone());
        let Some(model) = task.model().filter(|_| {
            as_is.len() == spec.state_dim() && width(&self.tables[0].columns, &as_is) == as_is.len()
        }) else {
            return as_is;
        };
        let score = |order: &[usize]| {
            let scores = self.replay(order, self.action.as_slice(), spec, model).into_iter();
            scores.fold(0.0, |best, (score, _)| score.max(best))
        };
        let to_beat = (1.25 * score(&as_is)).max(0.5);
        let orders = if to_beat < 1.0 { orders(&as_is) } else { Vec::new() };
        let scored = orders.into_iter().map(|order| (score(&order), order));
        let best = scored.filter(|(score, _)| *score > to_beat).max_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(as_is, |(_, order)| order)
    }

    /// Each run of unknown columns that is as wide as the task's state, and within its bounds.
    fn blocks(&self, spec: &Spec) -> Vec<Vec<usize>> {
        let columns = &self.tables[0].columns;
        let starts = 0..self.unknown.len().min(COLUMNS);
        let blocks = starts.filter_map(|start| {
            let mut total = 0;
            let block = self.unknown[start..].iter().copied().take_while(|&at| {
                total += columns[at].width();
                total <= spec.state_dim()
            });
            Some(block.collect::<Vec<_>>()).filter(|b| width(columns, b) == spec.state_dim())
        });
        let fits = |block: &Vec<usize>| {
            let values = self.sample(block).into_iter().zip(spec.dimensions().iter().cycle());
            values.into_iter().all(|(value, dimension)| value.is_nan() || dimension.admits(value))
        };
        blocks.filter(fits).collect()
    }

    /// The first rows of some columns, side by side.
    fn sample(&self, places: &[usize]) -> Vec<f64> {
        let first = &self.tables[0].columns;
        let rows = self.tables.iter().flat_map(|table| {
            (0..table.columns[self.unknown[0]].rows).map(move |row| (&table.columns, row))
        });
        let mut values = Vec::new();
        for (columns, row) in rows.take(ROWS) {
            for &at in places {
                let stop = values.len() + first[at].width();
                values.extend(if row < columns[at].rows { columns[at].row(row) } else { &[] });
                values.resize(stop, f64::NAN);
            }
        }
        values
    }

    /// How well the task explains `block` as its state: with each action column, and with none.
    fn replay(
        &self,
        block: &[usize],
        actions: &[usize],
        spec: &Spec,
        model: &dyn Model,
    ) -> Vec<(f64, Reading)> {
        let values = self.sample(block);
        // Whole numbers pass for real ones that are rounded so coarsely that anything follows.
        let is_coarse = |at: usize| {
            let mut values = values.iter().skip(at).step_by(spec.state_dim());
            spec.dimensions()[at].kind == Kind::Real && values.all(|value| value.fract() == 0.0)
        };
        if (0..spec.state_dim()).any(is_coarse) {
            return Vec::new();
        }
        let states: Vec<_> = values.chunks_exact(spec.state_dim()).collect();
        let dynamics = Dynamics::new(model, spec, &values);
        let mean = |action: &dyn Fn(usize) -> Option<usize>| {
            let links = states.windows(2).enumerate().map(|(row, pair)| {
                let finite = pair.iter().copied().flatten().all(|value| value.is_finite());
                let link =
                    Link { state: pair[0], action: action(row), next: Some(pair[1]), reward: None };
                if finite { dynamics.replay(link).probability } else { 0.0 }
            });
            links.sum::<f64>() / (states.len().max(2) - 1) as f64
        };
        let reachable = mean(&|_| None);
        // In a row that also holds the next state, both replay: the first is the one acted in.
        let lateness = 1.0 - 1e-6 * block[0] as f64;
        let mut scores = vec![(0.6 * reachable * lateness, (block.to_vec(), None))];
        for &at in actions.iter().filter(|at| !block.contains(at)) {
            let taken = self.sample(&[at]);
            let action =
                |row| taken.get(row).map(|&action| (action as usize).min(spec.actions() - 1));
            let score = mean(&action).max(0.9 * mean(&|row| action(row + 1)));
            scores.extend((score >= 0.7 * reachable).then(|| (score, (block.to_vec(), Some(at)))));
        }
        scores
    }
}

/// Every order of a few columns, or the reverse of many.
fn orders(places: &[usize]) -> Vec<Vec<usize>> {
    match places {
        [first, rest @ ..] if places.len() <= 4 => {
            let with_first = |order: Vec<usize>| {
                (0..places.len()).map(move |at| [&order[..at], &[*first], &order[at..]].concat())
            };
            orders(rest).into_iter().flat_map(with_first).collect()
        }
        _ => vec![places.iter().rev().copied().collect()],
    }
}
