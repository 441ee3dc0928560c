//! Races and deadlocks, as `run` reports them.

use std::fmt::Write;

use serde_json::{Value, json};

use super::outcomes::site_json;
use super::run::Report;
use super::{counted, place, ub};
use crate::host::is_embedded;
use crate::lower::{Program, Site};
use crate::machine::{Deed, Race, Stuck, Touch};

pub const RACED: u8 = 120;

impl Report {
    /// `are_loads_used` says whether a race with a load counts. The status of UB and of a limit stays.
    pub fn add_races(&mut self, program: &Program, races: &[Race], are_loads_used: bool) {
        let counts = |race: &Race| are_loads_used || !race.has_load();
        let entry = |race: &Race| {
            let accesses = race.accesses.map(|access| access_json(program, &access));
            json!({"accesses": accesses, "object": site_json(program, race.object), "harmless": !counts(race)})
        };
        self.json.insert("races".into(), races.iter().map(entry).collect());
        let messages: Vec<_> = races.iter().filter(|race| counts(race)).map(|race| race_text(program, race)).collect();
        if !messages.is_empty() && matches!(self.json["kind"].as_str(), Some("exit" | "return")) {
            (self.status, self.json["status"]) = (RACED, RACED.into());
        }
        self.messages.splice(0..0, messages);
    }

    /// In place of what it says of any execution that never ends.
    pub fn set_deadlock(&mut self, program: &Program, threads: &[Stuck]) {
        let mut text = String::from("error[deadlock]: the program never ends: no thread can go on");
        let mut entries = Vec::new();
        for stuck in threads {
            _ = write!(
                text,
                "\nThread {} waits for {}{}",
                stuck.thread,
                awaited(stuck),
                ub::call_stack(program, &stuck.stack)
            );
            let mut entry = ub::stack_json(program, &stuck.stack);
            entry.extend([("thread".into(), stuck.thread.into()), ("waits_for".into(), awaited(stuck).into())]);
            entries.push(Value::from(entry));
        }
        self.messages = vec![text];
        self.json.insert("deadlock".into(), entries.into());
    }
}

fn awaited(stuck: &Stuck) -> String {
    stuck.wait.as_ref().map_or_else(|| "memory to change, in a loop that changes nothing".into(), ToString::to_string)
}

fn deed(access: &Touch) -> &'static str {
    match (access.deed, access.is_atomic) {
        (Deed::Load, false) => "load",
        (Deed::Load, true) => "atomic load",
        (Deed::Store, false) => "store",
        (Deed::Store, true) => "atomic store",
        (Deed::End, _) => "end of life",
    }
}

fn access_json(program: &Program, access: &Touch) -> Value {
    let mut entry = site_json(program, access.site);
    let (offset, size) = (access.span.start, access.span.end - access.span.start);
    entry.extend([("thread".into(), access.stamp.thread.into()), ("kind".into(), deed(access).into())]);
    entry.extend([("offset".into(), offset.into()), ("size".into(), size.into())]);
    entry.into()
}

fn race_text(program: &Program, race: &Race) -> String {
    let [first, second] = &race.accesses;
    let message = format!(
        "a data race. This {} by thread {} is not ordered with the {} by thread {}",
        deed(second),
        second.stamp.thread,
        deed(first),
        first.stamp.thread
    );
    let mut text = ub::stopped(program, &race.stack, "data-race", &message);
    _ = match is_embedded(program, first.site.symbol) {
        true => write!(text, "\nThe {} by thread {} is in the host library", deed(first), first.stamp.thread),
        false => write!(
            text,
            "\nThe {} by thread {} is at {}",
            deed(first),
            first.stamp.thread,
            place::describe(program, first.site)
        ),
    };
    let (start, end) = (first.span.start.max(second.span.start), first.span.end.min(second.span.end));
    let object = match race.object == Site::global(race.object.symbol) {
        true => place::name(program, race.object.symbol),
        false => format!("the object from {}", place::line(program, race.object)),
    };
    text + &format!("\nThey share {} at offset {start} of {object}", counted(end - start, "byte"))
}
