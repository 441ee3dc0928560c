//! The module as a whole: the objects that both sides share, the two sides, and `main`.

use indexmap::{IndexMap, IndexSet};

use super::body::Body;
use super::copy::own_name;
use super::side::Part;
use crate::compare::evidence::{Evidence, Object};
use crate::compare::{Given, Side};
use crate::machine::Ending;
use crate::report::compare::names::type_name;
use crate::syntax::{escape, print_name};

const MAX_OBJECT: u64 = 1 << 24;
const MAX_ALIGN: u32 = 12;

pub struct Text {
    pub module: String,
    /// Whether BEFORE does not come back, so that an argument has to pick the side.
    pub runs_one_side: bool,
}

/// What the parts of the module have in common.
#[derive(Default)]
pub struct Common {
    pub types: IndexSet<String>,
    /// By name.
    pub variables: IndexMap<String, String>,
    pub declarations: IndexMap<String, String>,
    texts: IndexSet<String>,
}

impl Common {
    /// A constant that holds the text.
    pub fn text(&mut self, text: &str) -> String {
        format!("@text.{}", self.texts.insert_full(text.into()).0)
    }

    /// The start of a call to a function of the C library. A side's own declaration of it comes first.
    pub fn library(&mut self, result: &str, name: &str, parameters: &str) -> String {
        self.declarations.entry(name.into()).or_insert_with(|| format!("declare {result} @{name}({parameters})"));
        format!("call {result} ({parameters}) @{name}")
    }

    /// A variable that starts as zero.
    pub fn variable(&mut self, name: &str, ty: &str) -> String {
        let shown = print_name("@", name);
        self.variables.entry(name.into()).or_insert_with(|| format!("{shown} = internal global {ty} zeroinitializer"));
        shown
    }
}

impl Text {
    pub fn of(evidence: &Evidence) -> Result<Self, String> {
        if evidence.setting.objects.iter().any(|object| object.size > MAX_OBJECT) {
            return Err("an object of the input is too large for a program".into());
        }
        let mut common = Common::default();
        let [before, after] = Side::BOTH.map(|side| Part::new(evidence, side));
        let mut parts = [before?, after?];
        let copies = parts.each_mut().map(|part| part.copies(&mut common));
        for object in evidence.setting.objects.iter().filter(|object| !parts[0].is_called(object.id)) {
            let (name, definition) = (parts[0].object_name(object.id), definition(&parts[0], object, &mut common)?);
            common.variables.insert(name.clone(), format!("{} = internal {definition}", print_name("@", &name)));
        }
        let mut functions = Vec::new();
        for (part, copies) in parts.iter_mut().zip(copies) {
            functions.extend([copies, part.stand_ins(&mut common)?, vec![part.runner(&mut common)?]].concat());
        }
        let comes_back = |ending: &Ending| matches!(ending, Ending::Return(_) | Ending::Unwind(_));
        let runs_one_side = !evidence.before.executions.iter().all(|execution| comes_back(&execution.ending));
        functions.push(main(runs_one_side));

        let module = evidence.setting.pair.program(Side::Before).main_module();
        let setting = |key: &str, value: &Option<_>| value.as_ref().map(|value| format!("target {key} = \"{value}\""));
        let target = [setting("datalayout", &module.layout.text), setting("triple", &module.triple)];
        let texts = common.texts.iter().enumerate().map(|(index, text)| {
            format!("@text.{index} = private constant [{} x i8] c\"{}\\00\"", text.len() + 1, escape(text.as_bytes()))
        });
        let metadata = parts.iter_mut().flat_map(|part| part.copy.metadata());
        let paragraphs = [
            lines(target.into_iter().flatten().chain(common.types.iter().cloned())),
            lines(common.variables.values().cloned()),
            functions.join("\n\n"),
            lines(common.declarations.values().cloned()),
            lines(texts),
            lines(metadata),
        ];
        let paragraphs: Vec<_> = paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect();
        Ok(Self { module: paragraphs.join("\n\n") + "\n", runs_one_side })
    }
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

/// What follows the linkage. An object on the heap is a variable that holds its address.
fn definition(part: &Part, object: &Object, common: &mut Common) -> Result<String, String> {
    let (&Object { id, size, .. }, setting) = (object, &part.evidence.setting);
    let align = 1u64 << setting.address(id).trailing_zeros().min(MAX_ALIGN);
    let storage = part.storage(id);
    if object.is_on_heap {
        return Ok("global ptr null".into());
    }
    if !object.is_read_only {
        return Ok(format!("{storage}global [{size} x i8] zeroinitializer, align {align}"));
    }
    let (mut fields, mut end, mut body) = (Vec::new(), 0, Body::new(part, common));
    let zeros = |count: u64| (count > 0).then(|| (format!("[{count} x i8]"), "zeroinitializer".to_string()));
    for cell in &object.cells {
        if matches!(cell.value, Given::Pointer { object, .. } if part.has_handle(object)) {
            return Err("a read-only object cannot hold a pointer to the heap from the start".into());
        }
        fields.extend(zeros(cell.span.offset - end));
        // The padding of an odd width would move what follows.
        if !cell.span.ty.width.is_power_of_two() {
            return Err("a read-only object holds a value of an odd width".into());
        }
        fields.push((type_name(cell.span.ty), body.given(cell.span.ty, &cell.value)));
        end = cell.span.bytes().end;
    }
    fields.extend(zeros(size - end));
    let types = fields.iter().map(|(ty, _)| ty.as_str()).collect::<Vec<_>>().join(", ");
    let values = fields.iter().map(|(ty, value)| format!("{ty} {value}")).collect::<Vec<_>>().join(", ");
    Ok(format!("{storage}constant <{{ {types} }}> <{{ {values} }}>, align {align}"))
}

/// The function that sets the input up, calls a side and prints what it did.
pub fn runner_name(side: Side) -> String {
    print_name("@", own_name(side, "").trim_end_matches('.'))
}

fn main(runs_one_side: bool) -> String {
    let [before, after] = Side::BOTH.map(|side| format!("  call void {}()", runner_name(side)));
    let body = match runs_one_side {
        true => format!(
            "  %plain = icmp eq i32 %argc, 1\n  br i1 %plain, label %before, label %after\n\
             before:\n{before}\n  ret i32 0\nafter:\n{after}"
        ),
        false => format!("{before}\n{after}"),
    };
    format!("define i32 @main(i32 %argc, ptr %argv) {{\n{body}\n  ret i32 0\n}}")
}
