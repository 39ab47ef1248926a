//! Actions as files write them: numbers, one-hot vectors, words, or continuous values.

use std::collections::BTreeSet;

use demoshape_core::{Environment, Spec};
use demoshape_replay::{Dynamics, Link, hot};

use super::columns::Columns;
use super::rows::Rows;
use crate::error::invalid;
use crate::names::list;
use crate::table::{Column, MAX_WORDS, Table, code};
use crate::{Code, Finding, Result};

/// The most rows of each word that are replayed.
const SAMPLE: usize = 300;

/// The words in the column at `places`, if it holds nothing else. They are then no flaw.
pub(super) fn take_words(tables: &mut [Table], places: &[usize]) -> Vec<String> {
    let &[at] = places else { return Vec::new() };
    let columns = tables.iter().map(|table| &table.columns[at]);
    let mut words = BTreeSet::from_iter(columns.clone().flat_map(|it| it.words.iter().cloned()));
    if words.is_empty() || words.len() > MAX_WORDS || columns.clone().any(Column::has_numbers) {
        return Vec::new();
    }
    let has_none = columns.flat_map(|it| &it.values).any(|&value| is(value, code("none")));
    words.extend(has_none.then(|| "none".into()));
    tables.iter_mut().for_each(|table| table.columns[at].flaw = None);
    words.into_iter().collect()
}

/// Makes each action a whole number, or blank where none was taken, unless they are continuous.
pub(super) fn number(
    tables: &mut [Rows],
    words: Vec<String>,
    given: &Columns,
    task: Option<&dyn Environment>,
) -> Result<Option<Finding>> {
    if !words.is_empty() {
        return number_words(tables, &words, &given.words, task);
    }
    // A task that has every possible action stands for one whose actions are not discrete.
    let task_is_discrete = task.map(|task| task.spec().actions() < Spec::MAX_ACTIONS);
    let columns = Vec::from_iter(tables.iter().filter_map(|rows| rows.actions.as_ref()));
    if task_is_discrete == Some(false) || are_continuous(&columns) {
        tables.iter_mut().for_each(|rows| rows.are_continuous = true);
        let message = "the actions are continuous, or several at once, but the task's are not: \
                       only the states are used";
        let finding = Finding::noted(Code::ContinuousActions, message);
        return Ok((task_is_discrete == Some(true)).then_some(finding));
    }
    tables.iter_mut().filter_map(|rows| rows.actions.as_mut()).try_for_each(make_whole)?;
    Ok(None)
}

fn are_continuous(columns: &[&Column]) -> bool {
    if columns.iter().any(|column| column.name.to_lowercase().starts_with("continuous")) {
        return true;
    }
    if columns.iter().any(|column| column.width() > 1) {
        let mut rows =
            columns.iter().flat_map(|column| column.values.chunks(column.width().max(1)));
        return rows.any(|row| !row[0].is_nan() && hot(row).is_none());
    }
    // A few fractions are slips of the hand, and get an error that points at them.
    let sample = columns.iter().flat_map(|column| &column.values).take(100_000);
    let fractions = sample.clone().filter(|value| value.fract().abs() > 0.0).count();
    fractions > 1 && 20 * fractions > sample.count()
}

fn make_whole(actions: &mut Column) -> Result<()> {
    if actions.width() > 1 {
        let numbers = actions.values.chunks(actions.width()).map(hot);
        let numbers = numbers.map(|number| number.map_or(f64::NAN, |number| number as f64));
        *actions = actions.with(actions.rows, numbers.collect());
    }
    let is_action =
        |value: f64| value.is_nan() | (f64::from(value as u16 % Spec::MAX_ACTIONS as u16) == value);
    if actions.values.iter().all(|&value| is_action(value)) {
        return Ok(());
    }
    // A −1 here and there stands for no action. Many are one of the actions.
    let dummies = actions.values.iter().filter(|&&value| value == -1.0).count();
    if 3 * dummies <= actions.rows && !actions.values.array_windows().any(|&it| it == [-1.0; 2]) {
        actions.values.iter_mut().filter(|value| **value == -1.0).for_each(|it| *it = f64::NAN);
    }
    let Some(row) = actions.values.iter().position(|&value| !is_action(value)) else {
        return Ok(());
    };
    let (value, last) = (actions.values[row], Spec::MAX_ACTIONS - 1);
    let error = invalid!("the action is {value}, not a whole number from 0 to {last}")
        .help("renumber the actions, or leave them out with --columns action=");
    Err(actions.place(Some(row), error))
}

/// Whether a value is the one for a word. `none` is a NaN, and so equals nothing.
fn is(value: f64, code: f64) -> bool {
    value.to_bits() == code.to_bits()
}

/// Numbers `words` by their places in `given`, or else by what a replay proves.
fn number_words(
    tables: &mut [Rows],
    words: &[String],
    given: &[String],
    task: Option<&dyn Environment>,
) -> Result<Option<Finding>> {
    let numbers = match task.filter(|_| given.is_empty()) {
        Some(task) => replay_words(tables, words, task),
        None => words.iter().map(|word| given.iter().position(|it| it == word)).collect(),
    };
    let unknown = words.iter().zip(&numbers).filter(|(word, it)| it.is_none() && *word != "none");
    let unknown = list(unknown.map(|(word, _)| word.escape_debug()));
    if !unknown.is_empty() {
        let all = Vec::from_iter(words.iter().map(|it| it.escape_debug().to_string())).join(",");
        return Err(invalid!("the actions are words, and nothing shows the number of {unknown}")
            .help(format!("list them from action 0 on, as in --columns words={all}")));
    }
    let known = words.iter().zip(numbers).filter_map(|(word, number)| Some((word, number?)));
    let codes = Vec::from_iter(known.clone().map(|(word, number)| (code(word), number as f64)));
    for value in tables.iter_mut().flat_map(|rows| &mut rows.actions).flat_map(|it| &mut it.values)
    {
        *value = codes.iter().find(|(code, _)| is(*value, *code)).map_or(f64::NAN, |it| it.1);
    }
    let pairs = list(known.map(|(word, number)| format!("{} is {number}", word.escape_debug())));
    let message = format!("the actions are words, and the replay shows that {pairs}");
    Ok(given.is_empty().then(|| Finding::repaired(Code::Renumbered, message)))
}

/// For each word, the one action that explains its rows, if there is one.
fn replay_words(tables: &[Rows], words: &[String], task: &dyn Environment) -> Vec<Option<usize>> {
    let spec = task.spec();
    let fits = !tables.is_empty() && tables.iter().all(|it| it.states.width() == spec.state_dim());
    let Some(model) = task.model().filter(|_| fits) else { return vec![None; words.len()] };
    let dynamics = Dynamics::new(model, spec, &tables[0].states.values);
    let follows = |link| dynamics.replay(link).follows();
    // The action may also stand one row late, beside the state that it led to.
    let number = |word: &String, late: usize| {
        let code = code(word);
        let links = tables.iter().flat_map(|Rows { states, actions, .. }| {
            let taken = actions.iter().flat_map(|it| &it.values).skip(late).take(states.rows - 1);
            taken.enumerate().filter(|(_, value)| is(**value, code)).map(|(row, _)| Link {
                state: states.row(row),
                action: None,
                next: Some(states.row(row + 1)),
                reward: None,
            })
        });
        let links = Vec::from_iter(links.take(SAMPLE).filter(|&link| follows(link)));
        let score = |action| {
            let chances = links.iter().map(|&link| dynamics.replay(Link { action, ..link }));
            let chances = Vec::from_iter(chances.map(|verdict| verdict.probability));
            let misses = chances.iter().filter(|&&chance| chance == 0.0).count();
            (20 * misses <= links.len()).then(|| (chances.iter().sum::<f64>(), action))
        };
        let mut scores = Vec::from_iter((0..spec.actions()).map(Some).filter_map(score));
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        match scores[..] {
            [(best, _), (second, _), ..] if best < second + 0.5 => None,
            [(_, action), ..] => action,
            [] => None,
        }
    };
    let readings = [1, 0].map(|late| Vec::from_iter(words.iter().map(|word| number(word, late))));
    let known = |numbers: &Vec<Option<usize>>| BTreeSet::from_iter(numbers.iter().flatten()).len();
    readings.into_iter().max_by_key(known).unwrap_or_default()
}
