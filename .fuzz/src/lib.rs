//! A mutator that knows the words of LLVM IR. Changes to single bytes seldom get past the parser.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// Words that can often stand for one another, with `|` between them.
const KINDS: [&str; 14] = [
    "i1|i3|i8|i16|i32|i64|i65|i128|i1000|<2 x i8>|<3 x i1>|<vscale x 2 x i32>|b8|b64|ptr",
    "half|bfloat|float|double|x86_fp80|fp128|ppc_fp128|<2 x float>|<vscale x 1 x double>",
    "ptr|ptr addrspace(1)|<2 x ptr>|{}|{ i8, ptr }|[0 x i8]|[3 x i16]|token|target(\"t\")",
    "0|1|-1|2|3|4|8|16|63|64|255|65536|2147483648|4294967295|9223372036854775807|-9223372036854775808|undef|poison",
    "null|undef|poison|zeroinitializer|true|false|inttoptr (i64 -1 to ptr)",
    "0.0|-0.0|1.0|0x7FF0000000000000|0x7FF8000000000000|0x7FF4000000000000|undef|poison",
    "add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor|add nsw|mul nuw|sdiv exact|or disjoint",
    "fadd|fsub|fmul|fdiv|frem|fadd nsz|fmul fast",
    "trunc|zext|sext|bitcast|ptrtoint|inttoptr|ptrtoaddr|addrspacecast|fptosi|fptoui|sitofp|uitofp|fpext|fptrunc",
    "eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge|oeq|olt|ord|uno",
    "noundef|nonnull|noalias|readonly|writeonly|returned|align 4096|dereferenceable(9)|byval(i64)|captures(none)",
    "nounwind|willreturn|noreturn|mustprogress|norecurse|nofree|memory(none)|memory(argmem: read)",
    "global|constant|internal global|weak global|thread_local global",
    "load|load volatile|store|store volatile|call|tail call|musttail call",
];

/// For `fuzz_mutator!`.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let random = &mut SmallRng::seed_from_u64(seed.into());
    let text = str::from_utf8(&data[..size]).ok().filter(|_| random.random_ratio(7, 8));
    match text.and_then(|text| (0..50).find_map(|_| edit(text, random))) {
        Some(edited) if edited.len() <= max_size.min(data.len()) => {
            data[..edited.len()].copy_from_slice(edited.as_bytes());
            edited.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn edit(text: &str, random: &mut SmallRng) -> Option<String> {
    if random.random_ratio(1, 40) {
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        let (from, to) = (random.random_range(0..lines.len().max(1)), random.random_range(0..lines.len().max(1)));
        let line = *lines.get(from)?;
        match random.random_range(0..3) {
            0 => _ = lines.remove(from),
            1 => lines.insert(to, line),
            _ => lines.swap(from, to),
        }
        return Some(lines.concat());
    }
    let is_word = |character: char| character.is_alphanumeric() || "%@-._".contains(character);
    let mut pieces: Vec<_> = text.split_inclusive(|c| !is_word(c)).map(|piece| split(piece, is_word)).collect();
    let position = random.random_range(0..pieces.len().max(1));
    let old = pieces.get(position)?.0;
    let others: Vec<_> = match old.chars().next()? {
        sigil @ ('%' | '@') if random.random() => {
            pieces.iter().map(|(word, _)| *word).filter(|word| word.starts_with(sigil)).collect()
        }
        '%' => vec!["undef", "poison", "zeroinitializer"],
        '0'..='9' | '-' => KINDS[if old.contains(['.', 'x']) { 5 } else { 3 }].split('|').collect(),
        _ => {
            let kinds: Vec<_> = KINDS.iter().filter(|kind| kind.split('|').any(|word| word == old)).collect();
            kinds.choose(random)?.split('|').collect()
        }
    };
    let new = *others.choose(random)?;
    // A type has to change everywhere for the module to stay valid.
    let everywhere = KINDS[..3].iter().any(|kind| kind.split('|').any(|word| word == old)) && random.random_ratio(3, 4);
    for (index, (word, _)) in pieces.iter_mut().enumerate() {
        if index == position || everywhere && *word == old {
            *word = new;
        }
    }
    Some(pieces.into_iter().flat_map(|(word, rest)| [word, rest]).collect())
}

/// A word, and the character that ends it.
fn split(piece: &str, is_word: impl Fn(char) -> bool) -> (&str, &str) {
    piece.split_at(piece.trim_end_matches(|character| !is_word(character)).len())
}
