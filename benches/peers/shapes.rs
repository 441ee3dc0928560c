//! Modules that grow in one direction.

pub struct Shape {
    pub name: &'static str,
    pub count: usize,
    pub before: fn(usize) -> String,
    /// What it is compared with. Without that, it is run.
    pub after: Option<fn(usize) -> String>,
}

pub const ALL: [Shape; 3] = [
    Shape { name: "Predecessors of one phi", count: 20_000, before: wide_phi, after: None },
    Shape { name: "Calls in a chain, compared with itself", count: 200, before: chain, after: Some(chain) },
    Shape {
        name: "Functions that each have a global, one of them changed",
        count: 2_000,
        before: counters,
        after: Some(|count| counters(count).replacen("add i32 %old, 1", "sub i32 %old, -1", 1)),
    },
];

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn wide_phi(count: usize) -> String {
    let cases = each(count, |index| format!("i32 {index}, label %case{index}\n"));
    let blocks = each(count, |index| format!("case{index}: br label %end\n"));
    let values = each(count, |index| format!(", [{index}, %case{index}]"));
    let end = format!("end: %value = phi i32 [1, %entry]{values}\nret i32 %value");
    format!("define i32 @main() {{\nentry: switch i32 0, label %end [{cases}]\n{blocks}{end}\n}}\n")
}

fn chain(count: usize) -> String {
    let link = |index| {
        let body = format!("%inner = call i32 @f{}(i32 %x)\n%more = add i32 %inner, 1\nret i32 %more", index + 1);
        format!("define i32 @f{index}(i32 %x) {{\n{body}\n}}\n")
    };
    each(count, link) + &format!("define i32 @f{count}(i32 %x) {{ ret i32 %x }}\n")
}

fn counters(count: usize) -> String {
    each(count, |index| {
        let body = format!("%old = load i32, ptr @g{index}\n%new = add i32 %old, 1\nstore i32 %new, ptr @g{index}");
        format!("@g{index} = global i32 0\ndefine void @f{index}() {{\n{body}\nret void\n}}\n")
    })
}
