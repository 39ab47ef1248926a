//! What the user says that columns mean.

use std::str::FromStr;

use crate::error::invalid;
use crate::names::{ROLES, Role, list, role_of};
use crate::table::Column;
use crate::{Error, Result};

/// What columns mean, where their names do not say: `state=x,v,action=key`.
///
/// A column is given by its name in any letter case, by its number from 1, by a range such as
/// `2-5`, or by the start of its name and `*`. Columns before any role are the state. A role with
/// no columns, such as `reward=`, is absent. Roles that are not given keep their usual names.
/// `words=left,right` lists the words that stand for actions 0, 1 and so on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    roles: Vec<(Role, Vec<String>)>,
    pub(super) words: Vec<String>,
}

impl FromStr for Columns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (mut columns, mut rest) = (Self::default(), text);
        // A name may hold spaces, so a space parts only what comes before a role.
        while let Some((before, after)) = rest.rsplit_once('=') {
            let before = before.trim_end();
            let (before, word) = before.rsplit_once([',', ';', ' ']).unwrap_or(("", before));
            rest = before;
            if word.eq_ignore_ascii_case("words") {
                columns.words = items(after);
                continue;
            }
            let role = ROLES.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(word));
            let role = role.map(|(role, ..)| *role).or_else(|| role_of(word)).ok_or_else(|| {
                let names = ROLES.map(|(_, name, _)| name).join(", ");
                invalid!("{word:?} is not a role that a column can have")
                    .help(format!("the roles are {names}"))
            })?;
            columns.roles.insert(0, (role, items(after)));
        }
        columns.roles.insert(0, (Role::State, items(rest)));
        columns.roles.retain(|(role, items)| *role != Role::State || !items.is_empty());
        Ok(columns)
    }
}

fn items(list: &str) -> Vec<String> {
    let items = list.split([',', ';']).map(str::trim);
    items.filter(|item| !item.is_empty()).map(str::to_lowercase).collect()
}

impl Columns {
    pub(super) fn gives(&self, role: Role) -> bool {
        role != Role::Ignore && self.roles.iter().any(|(given, _)| *given == role)
    }

    /// The role of a column as far as names tell.
    pub(super) fn role_by_name(&self, name: &str) -> Option<Role> {
        let given =
            self.roles.iter().find(|(_, items)| items.iter().any(|item| matches(item, name)));
        given.map(|(role, _)| *role).or(role_of(name).filter(|&role| !self.gives(role)))
    }

    /// The place and role of each column that was named, in the order given.
    pub(super) fn find(&self, columns: &[Column]) -> Result<Vec<(usize, Role)>> {
        let mut found: Vec<(usize, Role)> = Vec::new();
        for (role, item) in
            self.roles.iter().flat_map(|(role, all)| all.iter().map(move |i| (role, i)))
        {
            let mut places: Vec<_> =
                (0..columns.len()).filter(|&at| matches(item, &columns[at].name)).collect();
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            if let (true, Ok(first @ 1..), Ok(last)) =
                (places.is_empty(), first.parse::<usize>(), last.parse::<usize>())
                && last <= columns.len()
            {
                places.extend(first - 1..last);
            }
            if places.is_empty() && item != "none" {
                let names = list(columns.iter().map(|column| &column.name));
                return Err(invalid!("there is no column {item:?}")
                    .help(format!("the columns are {names}")));
            }
            for at in places {
                if found.iter().any(|&(taken, _)| taken == at) {
                    return Err(invalid!("column {} is given twice", columns[at].name));
                }
                found.push((at, *role));
            }
        }
        Ok(found)
    }
}

/// Whether `item` is the name, the group that it is in, or its start and `*`.
fn matches(item: &str, name: &str) -> bool {
    let (item, name) = (item.replace('/', "."), name.to_lowercase().replace('/', "."));
    match item.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name.strip_prefix(&item).is_some_and(|r| r.is_empty() || r.starts_with('.')),
    }
}
