//! What columns mean and where episodes end, decided once for every format.
//!
//! Tables pass through the modules in this order:
//!
//! | module | makes |
//! |---|---|
//! | `unfold` | a row for each step |
//! | `meanings`, `roles`, `guess` | a meaning for each column |
//! | `rows`, `actions` | one column for each meaning, and numbers of the actions |
//! | `seams` | one table of shards |
//! | `align`, `finals` | each row a state and the step taken from it, in order of time |
//! | `spans`, `episodes` | the episodes |

mod actions;
mod align;
mod columns;
mod episodes;
mod finals;
mod guess;
mod meanings;
mod roles;
mod rows;
mod seams;
mod spans;
mod unfold;

use std::collections::BTreeMap;

use demoshape_core::Environment;

pub use self::columns::Columns;
use self::episodes::Repairs;
use self::roles::Roles;
use self::rows::Rows;
use crate::error::invalid;
use crate::names::{Role, list};
use crate::table::{Budget, Table};
use crate::{Demonstrations, Error, Finding, Result};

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
    let (mut layout, mut repairs) = (Layout::default(), Repairs::default());
    let mut tables = Vec::new();
    for table in read {
        let name = table.origin.name.clone();
        let unfolded = unfold::unfold(table, given, budget, &mut repairs.rows_after_end);
        tables.extend(unfolded.map_err(|error| error.or_at(name))?);
    }

    let names = |table: &Table| Vec::from_iter(table.columns.iter().map(|c| c.name.to_lowercase()));
    let alike: Vec<_> = tables.chunk_by(|a, b| names(a) == names(b)).map(<[_]>::len).collect();
    let mut tables = tables.into_iter();
    for &count in &alike {
        let mut tables: Vec<_> = tables.by_ref().take(count).collect();
        let file = tables[0].origin.file.clone();
        let roles = Roles::of(&tables, given, task).map_err(|error| error.or_at(&file))?;
        let columns = roles.names(&tables[0].columns);
        let states = |columns: &BTreeMap<_, Vec<String>>| list(&columns[&Role::State]);
        if layout.columns.is_empty() {
            layout.columns = columns;
            layout.findings.extend(roles.doubts.iter().cloned());
        } else if !states(&columns).eq_ignore_ascii_case(&states(&layout.columns)) {
            let (these, those) = (states(&columns), states(&layout.columns));
            return Err(invalid!("the state is in {these}, but earlier it was in {those}").at(file));
        }

        let words = actions::take_words(&mut tables, &roles[Role::Action]);
        let tables = tables.into_iter().map(|table| Rows::new(table, &roles, budget));
        let mut tables = tables.collect::<Result<Vec<_>>>()?;
        tables.retain(|rows| rows.states.rows > 0);
        let finding = actions::number(&mut tables, words, given, task);
        let finding = finding.map_err(|error| error.or_at(&file))?;
        layout.findings.extend(finding.filter(|finding| !layout.findings.contains(finding)));

        let tables = seams::join_shards(tables);
        let alone = alike.len() == 1 && tables.len() == 1;
        for rows in tables {
            let name = rows.states.origin.name.clone();
            let part = Demonstrations::try_from(rows.into_episodes(alone, &mut repairs)?);
            layout.parts.push(part.map_err(|error| Error::from(error).at(&name))?.named(name));
        }
    }
    layout.findings.extend(repairs.shifted.then(Finding::shifted));
    layout.findings.extend(Finding::rows_after_end(repairs.rows_after_end));
    layout.findings.extend(Finding::parted(repairs.restarts));
    Ok(layout)
}
