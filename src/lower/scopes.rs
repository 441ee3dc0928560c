//! LangRef, "`noalias` and `alias.scope` Metadata": which operations of a function are set apart.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Aliasing, Callee, Op, OpKind};

/// The most operations with scopes that are related to each other. It takes a bit for each pair.
const MAX_MEMBERS: usize = 1 << 14;

/// The members are the operations that have scopes. A set of them is a row of bits.
#[derive(Debug, Default)]
pub struct Scopes {
    pub members: usize,
    /// For each member, those that may not access what it does where one of the two writes. Then, for
    /// each run of declarations, the members that it makes start afresh.
    rows: Vec<u64>,
    /// By row, the words from its first member to its last.
    stretches: Vec<Range<u32>>,
    /// By operation, if its row is not empty. A member's row has its own number.
    row_numbers: FxHashMap<u32, u32>,
    /// Whether some operations were left out.
    pub is_partial: bool,
}

fn aliasing(op: &Op) -> Option<&Aliasing> {
    let aliasing = match &op.kind {
        OpKind::Load(access)
        | OpKind::Store(access)
        | OpKind::CmpXchg { access, .. }
        | OpKind::AtomicRmw { access, .. } => &access.aliasing,
        // A declaration accesses nothing, whatever inlining has attached to it.
        OpKind::Call(call) if !matches!(call.callee, Callee::DeclareScopes(_)) => &call.aliasing,
        _ => &None,
    };
    aliasing.as_deref().filter(|own| !own.scopes.is_empty() || !own.excluded.is_empty())
}

fn declared(op: &Op) -> &[u32] {
    let OpKind::Call(call) = &op.kind else { return &[] };
    if let Callee::DeclareScopes(scopes) = &call.callee { scopes } else { &[] }
}

fn stretch(row: &[u64]) -> Range<u32> {
    let [first, last] = [row.iter().position(|word| *word != 0), row.iter().rposition(|word| *word != 0)];
    first.zip(last).map_or(0..0, |(first, last)| first as u32..last as u32 + 1)
}

impl Scopes {
    pub(super) fn of(ops: &[Op]) -> Self {
        let mut members: Vec<(u32, &Aliasing)> =
            (0..).zip(ops).filter_map(|(at, op)| Some((at, aliasing(op)?))).collect();
        let is_partial = members.len() > MAX_MEMBERS;
        members.truncate(MAX_MEMBERS);
        let mut scopes = Self { members: members.len(), is_partial, ..Self::default() };
        scopes.rows = vec![0; members.len() * scopes.words()];

        // By scope, the members that exclude it, and those that mention it at all.
        let [mut excluding, mut mentioning] = <[FxHashMap<u32, Vec<usize>>; 2]>::default();
        for (member, (_, own)) in members.iter().enumerate() {
            own.excluded.iter().for_each(|scope| excluding.entry(*scope).or_default().push(member));
            let mentioned = own.scopes.iter().map(|(_, scope)| scope).chain(&own.excluded);
            mentioned.for_each(|scope| mentioning.entry(*scope).or_default().push(member));
        }
        let only_reads = |member: usize| matches!(ops[members[member].0 as usize].kind, OpKind::Load(_));
        for (member, (_, own)) in members.iter().enumerate() {
            for (position, (domain, first)) in own.scopes.iter().enumerate() {
                let in_domain = || own.scopes.iter().filter(|(other, _)| other == domain);
                let is_first = own.scopes[..position].iter().all(|(other, _)| other != domain);
                for &other in excluding.get(first).into_iter().flatten().filter(|_| is_first) {
                    if !(only_reads(member) && only_reads(other))
                        && in_domain().skip(1).all(|(_, scope)| members[other].1.excluded.contains(scope))
                    {
                        scopes.add(member, members[member].0, other);
                        scopes.add(other, members[other].0, member);
                    }
                }
            }
        }
        // Inlining leaves runs of declarations, of which the first acts for all.
        let (mut at, is_declaration) = (0, |op: &Op| !declared(op).is_empty());
        for run in ops.chunk_by(|op, next| is_declaration(op) && op.edges().next().is_none() && is_declaration(next)) {
            if is_declaration(&run[0]) && !members.is_empty() {
                let row = scopes.rows.len() / scopes.words();
                scopes.rows.resize((row + 1) * scopes.words(), 0);
                for &member in run.iter().flat_map(declared).filter_map(|scope| mentioning.get(scope)).flatten() {
                    if scopes.row_number(members[member].0).is_some() {
                        scopes.add(row, at, member);
                    }
                }
            }
            at += run.len() as u32;
        }
        scopes.stretches = scopes.rows.chunks(scopes.words().max(1)).map(stretch).collect();
        scopes
    }

    fn add(&mut self, row: usize, op: u32, member: usize) {
        let word = row * self.words() + member / 64;
        if self.rows[word] == 0 {
            self.row_numbers.insert(op, row as u32);
        }
        self.rows[word] |= 1 << (member % 64);
    }

    /// The length of a row.
    #[inline(always)]
    pub fn words(&self) -> usize {
        self.members.div_ceil(64)
    }

    /// Nothing, for an operation that has no bearing on another.
    pub fn row_number(&self, op: u32) -> Option<usize> {
        self.row_numbers.get(&op).map(|row| *row as usize)
    }

    /// The number of its first word that is not zero, and the words from there to the last such.
    #[inline(always)]
    pub fn row(&self, number: usize) -> (usize, &[u64]) {
        let (Range { start, end }, first) = (self.stretches[number].clone(), number * self.words());
        (start as usize, &self.rows[first + start as usize..first + end as usize])
    }

    pub fn is_apart_from_itself(&self, member: usize) -> bool {
        self.rows[member * self.words() + member / 64] >> (member % 64) & 1 == 1
    }
}
