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
struct Bug {
    name: String,
    /// Absent for an optimizer that is not `opt`.
    pass: Option<String>,
    needs: Option<Needs>,
    forms: Vec<String>,
}

pub enum Sifted {
    /// The name of the first known bug that it shows. It shows no other kind.
    Known(String),
    /// What is left once the known bugs are taken out, with the name of the first of those.
    New(Box<Blame>, Option<String>),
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
            let found = if count < MAX_BUGS_IN_A_FUNCTION { self.find(&blame, &checker)? } else { None };
            let Some((bug, core)) = found else { return Ok(Sifted::New(blame.into(), first)) };
            let name = first.get_or_insert_with(|| bug.name.clone());
            match checker.case(core.rest.clone(), Some(&core.function))? {
                Some(next) => (case, count) = (next, count + 1),
                None => return Ok(Sifted::Known(name.clone())),
            }
        }
    }

    fn find(&self, blame: &Blame, allowed: &Checker) -> Result<Option<(&Bug, Core)>> {
        let mut candidates = self.0.iter().filter(|bug| bug.pass.as_deref() == blame.pass()).peekable();
        let core = if candidates.peek().is_some() { Core::of(blame.isolated(), &allowed.settings)? } else { None };
        let is_like = |bug: &Bug, core: &Core| bug.needs == core.needs && bug.forms.contains(&core.form);
        Ok(core.and_then(|core| Some((candidates.find(|bug| is_like(bug, &core))?, core))))
    }
}

/// The text of a list that holds the bug which this case shows.
pub fn list_of(case: &Case, pass: Option<&str>, allowed: &Checker) -> Result<Option<String>> {
    let Some(Core { needs, form, .. }) = Core::of(case, &allowed.settings)? else { return Ok(None) };
    let name = format!("{}: {form}", pass.unwrap_or("optimizer"));
    let bug = Bug { name, pass: pass.map(Into::into), needs, forms: vec![form] };
    Ok(Some(toml::to_string(&List { version: VERSION, bug: vec![bug] })?))
}
