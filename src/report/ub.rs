//! The report of an execution that stopped short: on UB, at a limit, or at something unsupported.

use std::fmt::Write;

use serde_json::{Map, Value, json};
use strum::EnumMessage;

use super::outcomes::site_json;
use super::{counted, place, shorten, value};
use crate::explore::origin::{Operand, Origin, Scene};
use crate::host::{Misuse, is_embedded};
use crate::lower::{Program, Site};
use crate::machine::TypeConflict;
use crate::rules::Ub;
use crate::syntax::{Diagnostic, print_name};

/// How many frames are shown at each end of a deep stack.
const FRAMES: usize = 10;
const VALUE_CHARACTERS: usize = 400;

/// What the rule forbids, in a sentence.
pub fn summary(rule: Ub) -> String {
    rule.get_documentation().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// That of a freed object.
pub struct History {
    pub size: u64,
    /// The calls in progress, outermost first.
    pub allocated: Vec<Site>,
    pub freed: Vec<Site>,
}

/// What only the library, or another run, can tell of UB.
#[derive(Default)]
pub struct Causes {
    pub misuse: Option<Misuse>,
    pub history: Option<History>,
    pub types: Option<TypeConflict>,
}

impl Causes {
    fn misuse(&self, rule: Ub) -> Option<&Misuse> {
        self.misuse.as_ref().filter(|_| rule == Ub::LibraryMisuse)
    }

    pub fn json(&self, program: &Program, rule: Ub) -> Map<String, Value> {
        let mut keys = Map::new();
        if let Some(misuse) = self.misuse(rule) {
            let argument = misuse.argument.map(|index| index + 1);
            keys.insert("misuse".into(), json!({"argument": argument, "message": misuse.to_string()}));
        }
        if let Some(History { allocated, freed, .. }) = &self.history {
            keys.insert("allocated".into(), stack_json(program, allocated).into());
            keys.insert("freed".into(), stack_json(program, freed).into());
        }
        if let Some(TypeConflict { loaded, stored, store }) = &self.types {
            let store = store.map(|site| site_json(program, site));
            keys.insert(
                "types".into(),
                json!({"loaded": loaded.to_string(), "stored": stored.to_string(), "store": store}),
            );
        }
        keys
    }
}

pub fn text(program: &Program, rule: Ub, scene: &Scene, causes: &Causes) -> String {
    let message = format!("undefined behavior. {}", summary(rule));
    let mut text = excerpt(program, &scene.stack, &rule.to_string(), &message);
    if let Some(misuse) = causes.misuse(rule) {
        _ = write!(text, "\n  {}", crate::ir::printable(misuse.to_string().as_bytes()));
    }
    for operand in &scene.operands {
        let (name, value) = operand_text(program, scene, operand);
        _ = write!(text, "\n  {name} = {}", shorten(&value, VALUE_CHARACTERS));
        notes(program, scene, operand).iter().for_each(|note| _ = write!(text, "\n      {note}"));
    }
    text += &call_stack(program, &scene.stack);
    if let Some(History { size, allocated, freed }) = &causes.history {
        _ = write!(text, "\nThe object of {} was allocated{}", counted(*size, "byte"), call_stack(program, allocated));
        _ = write!(text, "\nIt was freed{}", call_stack(program, freed));
    }
    if let Some(TypeConflict { loaded, stored, store }) = &causes.types {
        let types = format!("It is loaded as {loaded}, and was stored as {stored}");
        _ = write!(text, "\n{}", crate::ir::printable(types.as_bytes()));
        if let Some(site) = *store {
            _ = write!(text, "\n  at {}", place::describe(program, site));
        }
        text +=
            "\nTo run a program that breaks strict aliasing: --set tbaa=ignore, or compile with -fno-strict-aliasing";
    }
    format!("{text}\n{}", reference(rule))
}

pub fn reference(rule: Ub) -> String {
    format!("For more on this rule: mayhap explain {rule}")
}

/// The innermost call or operation that is the user's own, rather than the host library's.
pub fn blamed(program: &Program, stack: &[Site]) -> Option<Site> {
    stack.iter().copied().rfind(|site| !is_embedded(program, site.symbol))
}

/// Innermost first. Of the host library's frames, it keeps those that the user's code called.
fn shown_frames(program: &Program, stack: &[Site]) -> Vec<Site> {
    let is_own = |site: &Site| !is_embedded(program, site.symbol);
    let is_shown = |(depth, site): &(usize, &Site)| is_own(site) || stack[..*depth].last().is_some_and(is_own);
    stack.iter().enumerate().rev().filter(is_shown).map(|(_, site)| *site).collect()
}

/// Any other reason to stop, under the heading `error[code]`.
pub fn stopped(program: &Program, stack: &[Site], code: &str, message: &str) -> String {
    excerpt(program, stack, code, message) + &call_stack(program, stack)
}

pub fn json(program: &Program, rule: Ub, scene: &Scene) -> Map<String, Value> {
    let operand = |operand: &Operand| {
        let (name, value) = operand_text(program, scene, operand);
        json!({"name": name, "value": value, "notes": notes(program, scene, operand)})
    };
    Map::from_iter([
        ("rule".into(), rule.to_string().into()),
        ("summary".into(), summary(rule).into()),
        ("operands".into(), scene.operands.iter().map(operand).collect()),
    ])
}

/// The keys of the site that is to blame, and `stack`, innermost first.
pub fn stack_json(program: &Program, stack: &[Site]) -> Map<String, Value> {
    let mut keys = blamed(program, stack).map(|site| site_json(program, site)).unwrap_or_default();
    let frames =
        shown_frames(program, stack).into_iter().take(100 * FRAMES).map(|site| Value::from(site_json(program, site)));
    keys.insert("stack".into(), frames.collect());
    keys
}

fn excerpt(program: &Program, stack: &[Site], code: &str, message: &str) -> String {
    let message = crate::ir::printable(message.as_bytes());
    match blamed(program, stack) {
        Some(site) => {
            Diagnostic::new(program.span(site), message).render(&program.module(site.symbol).source, code, true)
        }
        None => format!("error[{code}]: {message}"),
    }
}

pub fn call_stack(program: &Program, stack: &[Site]) -> String {
    if !stack.is_empty() && blamed(program, stack).is_none() {
        return "\n  in the host library, outside @main".into();
    }
    let (mut text, stack) = (String::new(), shown_frames(program, stack));
    for (index, &site) in stack.iter().enumerate() {
        if index < FRAMES || index + FRAMES >= stack.len() {
            let relation = if index == 0 { "in" } else { "called from" };
            _ = write!(text, "\n  {relation} {} ", place::name(program, site.symbol));
            _ = match is_embedded(program, site.symbol) {
                true => write!(text, "of the host library"),
                false => write!(text, "at {}", place::line(program, site)),
            };
        } else if index == FRAMES {
            _ = write!(text, "\n  … {}", counted(stack.len() - 2 * FRAMES, "more call"));
        }
    }
    text
}

fn operand_text(program: &Program, scene: &Scene, operand: &Operand) -> (String, String) {
    let symbol = scene.stack.last().expect("an operand has an instruction").symbol;
    let local = program.function(symbol).expect("an instruction has a function").local(operand.local);
    (print_name("%", &local.name), value::constant(program, symbol, local.ty, &operand.value, Some(scene.objects)))
}

fn notes(program: &Program, scene: &Scene, operand: &Operand) -> Vec<String> {
    let kind = if operand.value.iter().all(|lane| lane.poison.is_false()) { "undef" } else { "poison" };
    let origin = operand.origin.map(|own| origin(program, own, kind));
    let tag = operand.value.first().and_then(|lane| lane.provenance.as_tag()).filter(|tag| tag.is_local());
    let object = tag.and_then(|tag| scene.objects.get(tag)).map(|object| {
        let (size, line) = (counted(object.size, "byte"), place::line(program, object.site));
        format!("that object has {size}, is aligned to {} and comes from {line}", object.align)
    });
    origin.into_iter().chain(object).collect()
}

/// `kind` is `undef` or `poison`.
pub fn origin(program: &Program, origin: Origin, kind: &str) -> String {
    match origin {
        Origin::Computed(site) => format!("the {kind} arose at {}", place::describe(program, site)),
        Origin::Written(site) => format!("the {kind} is a constant at {}", place::describe(program, site)),
        Origin::Uninitialized(site, pointee) => {
            let object = value::object(program, pointee);
            format!("the {kind} was read from uninitialized bytes of {object}, at {}", place::describe(program, site))
        }
        Origin::Raced(site) => format!("the {kind} came of a data race, at {}", place::describe(program, site)),
        Origin::Unwatched => format!("the {kind} is older than the steps that were searched for its origin"),
        Origin::Argument(index) => format!("the {kind} came in as argument {}", index + 1),
    }
}
