//! Random loops that store numbers and pointers over each other, in objects of odd sizes and under types.
//!
//! Each round moves the accesses on, so a program tends to run for a while and then to break some rule.

use std::collections::BTreeSet;
use std::sync::Mutex;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::run_every_way;
use crate::common::check_all;

const MODULE: &str = r#"
    @global = global [45 x i8] zeroinitializer, align 8
    @constant = constant [48 x i8] zeroinitializer, align 8
    declare ptr @malloc(i64)
    declare void @free(ptr)
    define ptr @same(ptr %p) norecurse { ret ptr %p }
    !0 = !{!"root"}
    !1 = !{!"char", !0, i64 0}
    !2 = !{!"int", !1, i64 0}
    !3 = !{!"float", !1, i64 0}
    !4 = !{!1, !1, i64 0}
    !5 = !{!2, !2, i64 0}
    !6 = !{!3, !3, i64 0}"#;
const OBJECTS: [&str; 3] = ["@global", "%heap", "%stack"];

struct Writer {
    random: StdRng,
    text: String,
    names: usize,
    sum: String,
}

impl Writer {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(&mut self.random).unwrap()
    }

    fn value(&mut self, instruction: String) -> String {
        self.names += 1;
        self.text += &format!("  %v{} = {instruction}\n", self.names);
        format!("%v{}", self.names)
    }

    /// `usual`, but now and then `other` in the late rounds.
    fn rarely(&mut self, ty: &str, usual: &str, other: &str) -> String {
        if !self.random.random_ratio(1, 20) {
            return usual.into();
        }
        self.value(format!("select i1 %late, {ty} {other}, {ty} {usual}"))
    }

    fn object(&mut self) -> String {
        let (usual, other) = (self.pick(&OBJECTS), self.pick(&["@constant", "%freed", "null", "poison"]));
        let object = self.rarely("ptr", usual, other);
        match self.random.random_range(0..6) {
            0 => {
                let address = self.value(format!("ptrtoint ptr {object} to i64"));
                self.value(format!("inttoptr i64 {address} to ptr"))
            }
            1 => self.value(format!("call ptr @same(ptr {object})")),
            _ => object,
        }
    }

    /// For so many bytes among the first 40 of an object.
    fn address(&mut self, size: u64) -> String {
        let (mut pointer, flags) = (self.object(), self.pick(&["", "inbounds", "inbounds nuw", "nusw"]));
        let mut index = self.random.random_range(0..40 / size).to_string();
        if self.random.random() {
            let turned = self.value(format!("add i64 %round, {index}"));
            index = self.value(format!("urem i64 {turned}, {}", 40 / size));
        }
        let beyond = self.pick(&[-1, 44 / size as i64, 48, i64::MIN]);
        index = self.rarely("i64", &index, &beyond.to_string());
        if !flags.contains("nuw") && self.random.random_ratio(1, 3) {
            pointer = self.value(format!("getelementptr {flags} i8, ptr {pointer}, i64 {}", 40 / size * size));
            index = self.value(format!("sub i64 {index}, {}", 40 / size));
        }
        let shift = self.rarely("i64", "0", "1");
        pointer = self.value(format!("getelementptr i8, ptr {pointer}, i64 {shift}"));
        self.value(format!("getelementptr {flags} [{size} x i8], ptr {pointer}, i64 {index}"))
    }

    fn keep(&mut self, cast: &str, ty: &str, value: &str) {
        let frozen = self.value(format!("freeze {ty} {value}"));
        let number = self.value(format!("{cast} {ty} {frozen} to i64"));
        let product = self.value(format!("mul i64 {}, 1000003", self.sum));
        self.sum = self.value(format!("add i64 {product}, {number}"));
    }

    fn access(&mut self, tags: &[&str]) {
        let types = [("i8", 1, "zext"), ("i16", 2, "zext"), ("i32", 4, "zext"), ("i64", 8, "bitcast")];
        let others = [("ptr", 8, "ptrtoint"), ("<4 x i16>", 8, "bitcast")];
        let (ty, size, cast) = self.pick(&[&types[..], &others[..], &others[..1]].concat());
        let stored = self.random.random::<bool>().then(|| match ty {
            "ptr" => self.object(),
            _ => self.value(format!("{} i64 {} to {ty}", if size == 8 { "bitcast" } else { "trunc" }, self.sum)),
        });
        let (pointer, tag) = (self.address(size), self.pick(tags));
        if let Some(stored) = stored {
            self.text += &format!("  store {ty} {stored}, ptr {pointer}, align {size}{tag}\n");
        } else {
            let loaded = self.value(format!("load {ty}, ptr {pointer}, align {size}{tag}"));
            self.keep(cast, ty, &loaded);
        }
    }

    /// An access that only some rounds make.
    fn switch(&mut self, tags: &[&str]) {
        let (label, before, spread) = (format!("l{}", self.names), self.sum.clone(), self.pick(&[1, 1000]));
        let cases =
            (0..self.random.random_range(1..7)).map(|case| format!("i64 {}, label %{label}.case", case * spread));
        let cases = Vec::from_iter(cases).join(" ");
        let low = self.value("and i64 %round, 7".into());
        let value = self.value(format!("mul i64 {low}, {spread}"));
        self.text +=
            &format!("  br label %{label}\n{label}: switch i64 {value}, label %{label}.end [{cases}]\n{label}.case:\n");
        self.access(tags);
        self.text += &format!("  br label %{label}.end\n{label}.end:\n");
        self.sum = self.value(format!("phi i64 [{before}, %{label}], [{}, %{label}.case]", self.sum));
    }
}

fn program(seed: u64) -> String {
    let mut writer = Writer { random: StdRng::seed_from_u64(seed), text: String::new(), names: 0, sum: "%sum".into() };
    let tags = &["", ", !tbaa !5", ", !tbaa !4", ", !tbaa !5", ", !tbaa !6"][..writer.pick(&[1, 4, 5])];
    for _ in 0..writer.random.random_range(4..16) {
        if writer.random.random_ratio(1, 5) { writer.switch(tags) } else { writer.access(tags) }
    }
    format!(
        "{MODULE}
         define i64 @all() {{
         entry:
           %stack = alloca [45 x i8], align 8  %heap = call ptr @malloc(i64 45)  %freed = call ptr @malloc(i64 45)
           call void @free(ptr %freed)
           br label %loop
         loop:
           %round = phi i64 [0, %entry], [%next, %latch]  %sum = phi i64 [0, %entry], [{sum}, %latch]
           %late = icmp ugt i64 %round, 20
           {}
           br label %latch
         latch:
           %next = add i64 %round, 1  %again = icmp ult i64 %next, 40
           br i1 %again, label %loop, label %done
         done:
           ret i64 {sum}
         }}",
        writer.text,
        sum = writer.sum,
    )
}

#[test]
fn random_accesses_end_the_same() {
    let count = std::env::var("MAYHAP_SPEED_PROGRAMS").map_or(300, |count| count.parse().unwrap());
    let endings = Mutex::new(BTreeSet::new());
    check_all(&Vec::from_iter(0..count), |&seed| {
        let text = program(seed);
        let report = run_every_way("--function all", &text).map_err(|difference| format!("{difference}\n{text}"))?;
        endings.lock().unwrap().insert(report["rule"].as_str().or(report["kind"].as_str()).unwrap().to_owned());
        Ok(())
    });
    let endings = endings.into_inner().unwrap();
    for ending in ["return", "out-of-bounds", "misaligned", "use-after-free", "write-to-constant", "tbaa"] {
        assert!(endings.contains(ending), "no program ended in {ending}: {endings:?}");
    }
}
