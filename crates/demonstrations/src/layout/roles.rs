//! Which column means what.

use std::collections::{BTreeMap, HashMap, HashSet};

use demoshape_core::Environment;

use super::columns::Columns;
use super::guess::Guess;
use super::meanings::{is_next_of, named_roles, without_next};
use crate::error::invalid;
use crate::names::{Role, is_number, list, natural_order, words};
use crate::table::{Column, Table, width};
use crate::{Code, Finding, Result};

/// The places of the columns that have each role.
#[derive(Default)]
pub(super) struct Roles {
    places: BTreeMap<Role, Vec<usize>>,
    /// What is left out, and might have been wanted.
    pub(super) doubts: Vec<Finding>,
}

impl Roles {
    /// The roles in `tables`, which all have the same columns.
    pub(super) fn of(
        tables: &[Table],
        given: &Columns,
        task: Option<&dyn Environment>,
    ) -> Result<Self> {
        let columns = &tables[0].columns;
        let mut roles = Self::default();
        let found = given.find(columns)?;
        found.iter().for_each(|&(at, role)| roles.add(role, at));
        let free: Vec<_> =
            (0..columns.len()).filter(|at| found.iter().all(|f| f.0 != *at)).collect();
        let named = named_roles(tables, given);
        let states_are_named =
            given.gives(Role::State) || free.iter().any(|&at| named[at] == Some(Role::State));
        let as_in_task = match task {
            Some(task) if !states_are_named => named_as_in_task(columns, &free, task),
            _ => Vec::new(),
        };
        as_in_task.iter().for_each(|&at| roles.add(Role::State, at));

        let mut unknown = Vec::new();
        for &at in free.iter().filter(|at| !as_in_task.contains(at)) {
            let all = || tables.iter().map(|table| &table.columns[at]);
            let has_numbers = all().any(Column::has_numbers);
            let is_blank = !has_numbers && all().all(|column| column.flaw.is_none());
            let has_digits = columns[at].words.iter().any(|word| word.contains(char::is_numeric));
            match named[at] {
                Some(role) if given.gives(role) => {}
                Some(Role::State) => roles.add(Role::State, at),
                Some(_) if is_blank => {}
                Some(Role::Step | Role::Next) if !has_numbers => {}
                Some(Role::Seed) if !has_numbers && !has_digits => {}
                Some(role) => roles.add(role, at),
                None if has_numbers => unknown.push(at),
                None => {}
            }
        }
        // An array of another length, such as each episode's return, is no part of a state.
        let steps = roles[Role::Action].iter().map(|&at| columns[at].rows).next();
        let fewest = steps.or(unknown.iter().map(|&at| columns[at].rows.div_ceil(2)).max());
        unknown.retain(|&at| Some(columns[at].rows) >= fewest);

        if !given.gives(Role::State) && states_are_named {
            roles.settle_named_states(columns, task)?;
        }
        for role in [Role::Action, Role::Reward].into_iter().filter(|&role| !given.gives(role)) {
            roles.settle_rivals(role, columns)?;
        }
        // Beside an episode's number, its name is only a remark.
        let is_remark = |at: &usize| words(&columns[*at].name).contains(&"name".into());
        if !given.gives(Role::Episode) && !roles[Role::Episode].iter().all(is_remark) {
            roles.places.entry(Role::Episode).or_default().retain(|at| !is_remark(at));
        }
        let seeks_action = roles[Role::Action].is_empty() && !given.gives(Role::Action);
        let action = roles[Role::Action].first().copied();
        let guess = Guess { tables, states: &roles[Role::State], action, unknown, seeks_action };
        let (states, action) = guess.decide(task)?;
        if states.is_empty() {
            // An array that could not be read is the likelier cause.
            let unread = columns.iter().find(|c| c.flaw.as_ref().is_some_and(|f| f.row.is_none()));
            unread.map_or(Ok(()), Column::check)?;
            return Err(invalid!("no column holds a state").help(format!(
                "name the state with --columns state=...; the columns are {}",
                list(columns.iter().map(|column| &column.name))
            )));
        }
        roles.places.insert(Role::State, states);
        action.into_iter().for_each(|at| roles.add(Role::Action, at));
        if !given.gives(Role::Next) {
            roles.match_next_to_state(columns, given);
        }
        let used: HashSet<_> = roles.places.values().flatten().collect();
        let is_unused = |at: &&usize| match named[**at] {
            None => !used.contains(at),
            role => role == Some(Role::Ignore) && words(&columns[**at].name)[0].starts_with("act"),
        };
        let unused = Vec::from_iter(free.iter().filter(is_unused).map(|&at| &columns[at]));
        roles.doubt(&unused, given);
        Ok(roles)
    }

    /// Notes the `unused` columns that may hold what was not found: the actions or the ends.
    fn doubt(&mut self, unused: &[&Column], given: &Columns) {
        use Role::*;
        let could_act =
            |it: &Column| it.rows > 1 && (it.has_numbers() || (2..16).contains(&it.words.len()));
        let could_end = |it: &Column| {
            let set = it.values.iter().filter(|&&value| value != 0.0);
            set.clone().all(|&value| value == 1.0) && (1..=it.rows / 4).contains(&set.count())
        };
        let ends = [Done, Episode, Step, Start, Terminated, Truncated, Lengths, Offsets];
        for (roles, could) in
            [(&[Action][..], &could_act as &dyn Fn(&Column) -> bool), (&ends, &could_end)]
        {
            let names = Vec::from_iter(unused.iter().filter(|it| could(it)).map(|it| &it.name));
            if !names.is_empty() && roles.iter().all(|&it| self[it].is_empty() && !given.gives(it))
            {
                let (role, first, names) = (roles[0], names[0], list(&names));
                let message = format!(
                    "no column is named `{role}`, and these are left out: {names}. \
                     If one holds that, name it as in --columns {role}={first}"
                );
                self.doubts.push(Finding::noted(Code::UnusedColumns, message));
            }
        }
    }

    fn add(&mut self, role: Role, at: usize) {
        self.places.entry(role).or_default().push(at);
    }

    /// The names of the columns with each role. Those with none are ignored.
    pub(super) fn names(&self, columns: &[Column]) -> BTreeMap<Role, Vec<String>> {
        let mut roles = self.places.clone();
        roles.remove(&Role::Ignore);
        let mut unused = vec![true; columns.len()];
        roles.values().flatten().for_each(|&at| unused[at] = false);
        roles.insert(Role::Ignore, (0..columns.len()).filter(|&at| unused[at]).collect());
        let name = |at: usize| columns[at].name.clone();
        let used = roles.into_iter().filter(|(_, places)| !places.is_empty());
        used.map(|(role, places)| (role, places.into_iter().map(name).collect())).collect()
    }

    /// Picks one family, such as `obs_*` or `state_*`, and puts numbered columns in order.
    fn settle_named_states(
        &mut self,
        columns: &[Column],
        task: Option<&dyn Environment>,
    ) -> Result<()> {
        let mut states = self[Role::State].to_vec();
        // Such as a mission in words, or a camera's pictures.
        let holds_none =
            |at: &usize| columns[*at].name.contains('.') && !columns[*at].has_numbers();
        if states.iter().any(holds_none) && !states.iter().all(holds_none) {
            let names =
                list(states.extract_if(.., |at| holds_none(at)).map(|at| &columns[at].name));
            let message = format!("parts of the state that are not numbers are left out: {names}");
            self.doubts.push(Finding::noted(Code::UnusedColumns, message));
        }
        let is_sequel = |first: usize, second: usize| {
            let (first, second) = (&columns[first], &columns[second]);
            !first.name.contains(['.', '_']) || is_next_of(second, first)
        };
        // In (s, a, r, s2), the second is the state that follows.
        if let [first, second] = states[..]
            && let (a, b) = (words(&columns[first].name), words(&columns[second].name))
            && b.len() == 2
            && (b[..1] == a
                || b[0] == a[0] && columns[first].width() > 1 && is_sequel(first, second))
            && ["1", "2"].contains(&b[1].as_str())
            && columns[first].width() == columns[second].width()
        {
            states.pop();
            self.add(Role::Next, second);
        }
        let mut families: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for at in states {
            families.entry(words(&columns[at].name).remove(0)).or_default().push(at);
        }
        let mut families: Vec<_> = families.into_values().collect();
        let fits = |family: &Vec<usize>| {
            task.is_some_and(|t| t.spec().state_dim() == width(columns, family))
        };
        if families.iter().any(fits) {
            families.retain(fits);
        }
        let [family] = &mut families[..] else {
            return Err(rivals(Role::State, families.iter().map(|family| family[0]), columns));
        };
        if family.iter().all(|&at| words(&columns[at].name).last().is_some_and(|w| is_number(w))) {
            family.sort_by_cached_key(|&at| natural_order(&columns[at].name.to_lowercase()));
        }
        let as_in_task = task.and_then(|task| parts_as_in_task(columns, family, task));
        self.places.insert(Role::State, as_in_task.unwrap_or_else(|| std::mem::take(family)));
        Ok(())
    }

    /// Leaves one column, or the parts of one, in a role that allows no more.
    fn settle_rivals(&mut self, role: Role, columns: &[Column]) -> Result<()> {
        let places = self.places.entry(role).or_default();
        let is_plain = |at: usize| columns[at].name.to_lowercase().contains(&role.to_string());
        for better in [&(|at: usize| columns[at].has_numbers()) as &dyn Fn(_) -> _, &is_plain] {
            if places.iter().any(|&at| better(at)) {
                places.retain(|&at| better(at));
            }
        }
        let is_part = |name: &str| name.contains('.') || name.contains(|c: char| c.is_numeric());
        if places.len() > 1 && !places.iter().all(|&at| is_part(&columns[at].name)) {
            return Err(rivals(role, places.iter().copied(), columns));
        }
        Ok(())
    }

    /// Puts the next state's columns in the order of the state's, or drops them if they differ.
    fn match_next_to_state(&mut self, columns: &[Column], given: &Columns) {
        let key = |at: usize| without_next(&columns[at].name);
        let by_key: HashMap<_, _> = self[Role::Next].iter().map(|&at| (key(at), at)).collect();
        let matched = self[Role::State].iter().map(|&at| by_key.get(&key(at)).copied()).collect();
        let next = match matched {
            Some(matched) => matched,
            None if given.gives(Role::State) => Vec::new(),
            None => self[Role::Next].to_vec(),
        };
        let fits = width(columns, &next) == width(columns, &self[Role::State]);
        self.places.insert(Role::Next, if fits { next } else { Vec::new() });
    }
}

impl std::ops::Index<Role> for Roles {
    type Output = [usize];

    fn index(&self, role: Role) -> &[usize] {
        self.places.get(&role).map_or(&[], Vec::as_slice)
    }
}

/// The column for each of the task's dimensions, if all are there under its own names.
fn named_as_in_task(columns: &[Column], free: &[usize], task: &dyn Environment) -> Vec<usize> {
    let key = |name: &str| words(name).concat();
    let mut by_name: HashMap<_, _> = free.iter().map(|&at| (key(&columns[at].name), at)).collect();
    by_name.retain(|name, _| !is_number(name));
    let dimensions = task.spec().dimensions().iter();
    let places = dimensions.map(|dimension| by_name.remove(&key(&dimension.name)));
    places.collect::<Option<_>>().unwrap_or_default()
}

/// Parts such as `obs.speed` and `obs.place` in the task's order, if it has a name for each.
fn parts_as_in_task(
    columns: &[Column],
    parts: &[usize],
    task: &dyn Environment,
) -> Option<Vec<usize>> {
    let dimensions = task.spec().dimensions().iter();
    let places: HashMap<_, _> = dimensions.map(|it| words(&it.name)).zip(0..).collect();
    let placed = parts.iter().map(|&at| {
        let mut name = words(&columns[at].name).split_off(1);
        // An array stands where its first value does.
        name.extend((columns[at].width() > 1).then(|| "0".into()));
        Some((*places.get(&name)?, at))
    });
    let mut placed: Vec<(usize, usize)> = placed.collect::<Option<_>>()?;
    placed.sort();
    Some(placed.into_iter().map(|(_, at)| at).collect())
}

fn rivals(role: Role, places: impl Iterator<Item = usize>, columns: &[Column]) -> crate::Error {
    let names = list(places.map(|at| &columns[at].name));
    invalid!("more than one column could be the {role}: {names}")
        .help(format!("choose with --columns {role}=..."))
}
