//! Lists of known bugs, and the setting aside of findings that show nothing else.
//!
//! A finding is reduced to the few instructions that go wrong, and looked up by their [`form`]. If that is known, those
//! instructions are taken out and the function is checked again, so that a known bug does not hide its neighbour.

mod core;
mod form;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use self::core::Core;
use super::blame::{Blame, Needs};
use super::check::{Case, Checker};

const VERSION: u32 = 1;
/// A function with more known bugs than this stays a finding.
const MAX_BUGS_IN_A_FUNCTION: usize = 8;

/// The lists that the binary carries, by name.
pub const SHIPPED: [(&str, &str); 1] = [("llvm-22", include_str!("../../../known/llvm-22.toml"))];

#[derive(Clone, Debug, Default, Serialize)]
pub struct KnownBugs(Vec<Bug>);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct List {
    version: u32,
    #[serde(default)]
    bug: Vec<Bug>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bug {
    name: String,
    /// Absent for an optimizer that is not `opt`.
    pass: Option<String>,
    needs: Option<Needs>,
    forms: Vec<String>,
}

pub enum Sifted {
    /// The name of the first known bug that it shows. It shows no other kind.
    Known(String),
    New(Box<NewBug>),
}

/// What is left once the known bugs are taken out.
pub struct NewBug {
    pub blame: Blame,
    /// The name of the first of those.
    pub beside: Option<String>,
    /// As a list would have it. It is worked out only for a pass that has known bugs.
    pub entry: Option<Bug>,
}

impl KnownBugs {
    /// Adds the bugs in the text of a list.
    pub fn add(&mut self, text: &str) -> Result<()> {
        let list: List = toml::from_str(text)?;
        ensure!(list.version == VERSION, "it has version {}, and only version {VERSION} can be read", list.version);
        self.0.extend(list.bug);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn sift(&self, mut case: Case) -> Result<Sifted> {
        let checker = case.checker.clone();
        let (mut first, mut count) = (None, 0);
        loop {
            let blame = Blame::of(case)?;
            let is_listed = self.0.iter().any(|bug| bug.pass.as_deref() == blame.pass());
            let core = if is_listed { Core::of(blame.isolated(), &checker.settings)? } else { None };
            let entry = core.as_ref().map(|core| Bug::of(core, blame.pass()));
            let bug = entry.as_ref().and_then(|entry| self.0.iter().find(|bug| bug.covers(entry)));
            let Some((bug, core)) = bug.zip(core).filter(|_| count < MAX_BUGS_IN_A_FUNCTION) else {
                return Ok(Sifted::New(NewBug { blame, beside: first, entry }.into()));
            };
            let name = first.get_or_insert_with(|| bug.name.clone());
            match checker.case(core.rest.clone(), Some(&core.function))? {
                Some(next) => (case, count) = (next, count + 1),
                None => return Ok(Sifted::Known(name.clone())),
            }
        }
    }
}

impl Bug {
    fn of(core: &Core, pass: Option<&str>) -> Self {
        let name = format!("{}: {}", pass.unwrap_or("optimizer"), core.form);
        Self { name, pass: pass.map(Into::into), needs: core.needs, forms: vec![core.form.clone()] }
    }

    fn covers(&self, other: &Self) -> bool {
        (&self.pass, self.needs) == (&other.pass, other.needs)
            && other.forms.iter().all(|form| self.forms.contains(form))
    }
}

/// The text of a list that holds the bug which this case shows.
pub fn list_of(case: &Case, pass: Option<&str>, allowed: &Checker) -> Result<Option<String>> {
    let list =
        Core::of(case, &allowed.settings)?.map(|core| List { version: VERSION, bug: vec![Bug::of(&core, pass)] });
    Ok(list.map(|list| toml::to_string(&list)).transpose()?)
}
