//! Names whose meaning depends on the other columns.

use std::collections::HashSet;

use super::columns::Columns;
use crate::names::{Role, is_number, means_next, role_of, words};
use crate::table::{Column, Table, width};

/// What the names of `columns` mean beside each other.
pub(super) fn named_roles(tables: &[Table], given: &Columns) -> Vec<Option<Role>> {
    let columns = &tables[0].columns;
    let mut named = Vec::from_iter(columns.iter().map(|column| role_of(&column.name)));
    let words = Vec::from_iter(columns.iter().map(|column| words(&column.name)));
    let with = |role| Vec::from_iter((0..named.len()).filter(|&at| named[at] == role));
    let (actions, next, mut plain) = (with(Some(Role::Action)), with(Some(Role::Next)), with(None));
    plain.retain(|&at| columns[at].has_numbers());
    let states_are_named = given.gives(Role::State) || named.contains(&Some(Role::State));

    // `next_pipe` is a part of the state, unless the other parts have their next values too.
    let own: HashSet<_> = plain.iter().map(|&at| without_next(&columns[at].name)).collect();
    let twins = next.iter().filter(|&&at| own.contains(&without_next(&columns[at].name))).count();
    let all_follow = 2 * twins > plain.len()
        || width(columns, &next) == width(columns, &plain)
            && next.iter().zip(&plain).all(|(&a, &b)| is_next_of(&columns[a], &columns[b]));
    let states: HashSet<_> = with(Some(Role::State)).into_iter().map(|at| &words[at]).collect();

    for (at, role) in named.iter_mut().enumerate() {
        let is_lettered = matches!(&words[at][..], [a, number] if a == "a" && is_number(number));
        let is_whole =
            || columns[at].values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
        let is_constant = || {
            let values = tables.iter().flat_map(|table| &table.columns[at].values);
            values.clone().zip(values.skip(1)).all(|(a, b)| a == b)
        };
        *role = match *role {
            // Among unknown names, these may as well be a row, a distance or an angle.
            _ if !states_are_named && ["r", "d"].contains(&&*columns[at].name.to_lowercase()) => {
                None
            }
            Some(Role::Action) if is_lettered => {
                let all_are = actions.iter().all(|&at| words[at].len() == 2 && words[at][0] == "a");
                (all_are && (states_are_named || actions.len() == 1 && is_whole()))
                    .then_some(Role::Action)
            }
            Some(Role::Episode) if matches!(&*words[at][0], "env" | "worker") && is_constant() => {
                Some(Role::Ignore)
            }
            Some(Role::Next) if !states_are_named && !all_follow => None,
            Some(Role::Next) if words[at].get(1).is_some_and(|word| means_next(word)) => {
                let rest = without_next(&columns[at].name);
                let is_key =
                    !rest.iter().skip(1).all(|word| is_number(word)) && !states.contains(&rest);
                if is_key { role_of(&rest.join("_")) } else { *role }
            }
            role => role,
        };
    }
    named
}

/// Whether the first rows of `next` mostly hold what the following rows of `own` do.
pub(super) fn is_next_of(next: &Column, own: &Column) -> bool {
    let rows = own.rows.min(next.rows).min(100);
    2 * (1..rows).filter(|&row| next.row(row - 1) == own.row(row)).count() >= rows
}

/// The words of a name, but for those that tell a state from the next.
pub(super) fn without_next(name: &str) -> Vec<String> {
    let mut words = words(name);
    words.retain(|word| !means_next(word) && !["before", "prev", "old"].contains(&&**word));
    words
}
