//! What columns mean and where episodes end, decided once for every format.

mod align;
mod columns;
mod episodes;
mod guess;
pub(crate) mod names;
mod roles;
mod rows;
mod spans;
mod unfold;

use std::collections::BTreeMap;
use std::fmt::Display;

use demoshape_core::{Environment, Spec};

pub use self::columns::Columns;
use self::episodes::Repairs;
use self::names::Role;
use self::roles::Roles;
use self::rows::{Actions, Rows};
use crate::error::invalid;
use crate::table::{Budget, Table};
use crate::{Code, Demonstrations, Finding, Result};

/// The episodes in some tables, and how they were understood.
#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) parts: Vec<Demonstrations>,
    pub(crate) columns: BTreeMap<Role, Vec<String>>,
    pub(crate) findings: Vec<Finding>,
}

pub(crate) fn understand(
    read: Vec<Table>,
    given: &Columns,
    task: Option<&dyn Environment>,
    budget: &Budget,
) -> Result<Layout> {
    let mut repairs = Repairs::default();
    let mut tables = Vec::new();
    for table in read {
        let name = table.origin.name.clone();
        let unfolded = unfold::unfold(table, given, budget, &mut repairs.rows_after_end);
        tables.extend(unfolded.map_err(|error| error.at(name))?);
    }
    tables.retain(|table| table.columns.iter().any(|c| c.rows > 0 || c.flaw.is_some()));
    tables.iter_mut().try_for_each(|table| unfold::split_bare_array(table, given, budget))?;

    let mut layout = Layout::default();
    let mut continuous = false;
    let alone = tables.len() == 1;
    let names = |table: &Table| Vec::from_iter(table.columns.iter().map(|c| c.name.to_lowercase()));
    let alike: Vec<_> = tables.chunk_by(|a, b| names(a) == names(b)).map(<[_]>::len).collect();
    let mut tables = tables.into_iter();
    for count in alike {
        let tables: Vec<_> = tables.by_ref().take(count).collect();
        let file = tables[0].origin.file.clone();
        let roles = Roles::of(&tables, given, task).map_err(|error| error.or_at(&file))?;
        let columns = roles.names(&tables[0].columns);
        let states = |columns: &BTreeMap<_, Vec<String>>| list(&columns[&Role::State]);
        if layout.columns.is_empty() {
            layout.columns = columns;
        } else if !states(&columns).eq_ignore_ascii_case(&states(&layout.columns)) {
            let (these, those) = (states(&columns), states(&layout.columns));
            return Err(invalid!("the state is in {these}, but earlier it was in {those}").at(file));
        }

        let tables = tables.into_iter().map(|table| Rows::new(table, &roles, budget));
        let tables = tables.collect::<Result<Vec<_>>>()?;
        let actions = Actions::of(&tables);
        continuous |= actions == Actions::Continuous;
        for mut rows in tables.into_iter().filter(|rows| rows.states.rows > 0) {
            let (these, those) =
                (rows.states.width(), layout.parts.first().map_or(0, Demonstrations::state_dim));
            if those != 0 && these != those {
                let error = invalid!("the state has {these} values, but earlier ones have {those}");
                return Err(error.at(&rows.states.origin.name));
            }
            rows.number_actions(actions)?;
            let flat = rows.into_episodes(alone, &mut repairs)?;
            layout.parts.push(Demonstrations::try_from(flat).map_err(|error| error.at(&file))?);
        }
    }

    // A task that is described with every possible action has continuous ones itself.
    if continuous && task.is_some_and(|task| task.spec().actions() < Spec::MAX_ACTIONS) {
        let message = "the actions are continuous, or several at once, but the task's are not: \
                       only the states are used";
        layout.findings.push(Finding::noted(Code::ContinuousActions, message));
    }
    layout.findings.extend(repairs.shifted.then(Finding::shifted));
    layout.findings.extend(Finding::rows_after_end(repairs.rows_after_end));
    Ok(layout)
}

/// Names for a message: all, or the first few and the last.
pub(crate) fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
    if names.len() > 16 {
        names.splice(14..names.len() - 1, ["...".into()]);
    }
    names.join(", ")
}
