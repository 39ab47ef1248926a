//! What the user says that columns mean.

use std::str::FromStr;

use super::names::{ROLES, Role, role_of};
use crate::error::invalid;
use crate::table::Column;
use crate::{Error, Result};

/// What columns mean, where their names do not say: `state=x,v,action=key`.
///
/// A column is given by its name in any letter case, by its number from 1, by a range such as
/// `2-5`, or by the start of its name and `*`. Columns before any role are the state. A role with
/// no columns, such as `reward=`, is absent. Roles that are not given keep their usual names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns(Vec<(Role, Vec<String>)>);

impl FromStr for Columns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A name may hold spaces, so a space parts only what comes before a role.
        let mut roles = vec![(Role::State, "")];
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('=') {
            let before = before.trim_end();
            let (list, word) = before.rsplit_once([',', ';', ' ']).unwrap_or(("", before));
            let role = ROLES.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(word));
            let role = role.map(|(role, ..)| *role).or_else(|| role_of(word)).ok_or_else(|| {
                let names = ROLES.map(|(_, name, _)| name).join(", ");
                invalid!("{word:?} is not a role that a column can have")
                    .help(format!("the roles are {names}"))
            })?;
            let last = roles.len() - 1;
            roles[last].1 = list;
            roles.push((role, ""));
            rest = after;
        }
        let last = roles.len() - 1;
        roles[last].1 = rest;

        let split = |list: &str| -> Vec<String> {
            let items = list.split([',', ';']).map(str::trim);
            items.filter(|item| !item.is_empty()).map(str::to_lowercase).collect()
        };
        let roles = roles.into_iter().map(|(role, list)| (role, split(list)));
        Ok(Self(roles.filter(|(role, list)| *role != Role::State || !list.is_empty()).collect()))
    }
}

impl Columns {
    pub(super) fn gives(&self, role: Role) -> bool {
        role != Role::Ignore && self.0.iter().any(|(given, _)| *given == role)
    }

    /// The role of a column as far as names tell.
    pub(super) fn role_by_name(&self, name: &str) -> Option<Role> {
        let given = self.0.iter().find(|(_, items)| items.iter().any(|item| matches(item, name)));
        given.map(|(role, _)| *role).or(role_of(name).filter(|&role| !self.gives(role)))
    }

    /// The place and role of each column that was named, in the order given.
    pub(super) fn find(&self, columns: &[Column]) -> Result<Vec<(usize, Role)>> {
        let mut found: Vec<(usize, Role)> = Vec::new();
        for (role, item) in self.0.iter().flat_map(|(role, all)| all.iter().map(move |i| (role, i)))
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
                let names = super::list(columns.iter().map(|column| &column.name));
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
