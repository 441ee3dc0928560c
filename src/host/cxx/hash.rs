//! What the unordered containers take from libstdc++. Its numbers decide their order of iteration.

use crate::budget::Limit;
use crate::host::call::Call;
use crate::host::function::{Function, function};
use crate::memory::Lane;
use crate::stop::Step;

/// Each bucket count is the greatest prime within this factor of the one before, or else the next prime.
const GROWTH: f64 = 1.081_889_468_5;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "q _ZSt11_Hash_bytesPKvmm(pqq)", |c| {
        let (size, seed) = (c.unsigned(1)?, c.unsigned(2)?);
        Ok(murmur(&c.guest.read(c.lane(0), size)?, seed))
    }),
    function!(Program, "q _ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm(pq)", |c| {
        c.unsigned(1).and_then(|least| choose_buckets(c, least))
    }),
    function!(Program, "cq _ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm(pqqq)", |c| {
        Ok(needed_buckets(c)?
            .map_or([(8, 0), (64, 0)], |count| [(8, 1), (64, count)])
            .map(|(w, v)| Lane::constant(w, v)))
    }),
];

/// MurmurHash64A.
fn murmur(bytes: &[u8], seed: u64) -> u64 {
    const FACTOR: u64 = 0xc6a4_a793_5bd1_e995;
    let mix = |word: u64| word ^ word >> 47;
    let start = seed ^ (bytes.len() as u64).wrapping_mul(FACTOR);
    let hash = bytes.chunks(8).fold(start, |hash, chunk| {
        let word = chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let word = if chunk.len() == 8 { mix(word.wrapping_mul(FACTOR)).wrapping_mul(FACTOR) } else { word };
        (hash ^ word).wrapping_mul(FACTOR)
    });
    mix(mix(hash).wrapping_mul(FACTOR))
}

fn bucket_counts() -> impl Iterator<Item = u64> {
    let is_prime = |&number: &u64| (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor));
    std::iter::successors(Some(2), move |&last| {
        let greatest = (last + 1..=(last as f64 * GROWTH) as u64).rfind(is_prime);
        greatest.or_else(|| (last + 1..).find(is_prime)).filter(|&count| count < 1 << 32)
    })
}

/// The policy holds the greatest load, and then the number of elements at which to look again.
fn greatest_load(c: &mut Call) -> Step<f64> {
    let load = f32::from_bits(c.load_int(c.lane(0), 32)? as u32);
    c.require(load > 0.0, 0, "is a table whose greatest load is not positive").map(|()| load.into())
}

fn choose_buckets(c: &mut Call, least: u64) -> Step<u64> {
    if least == 0 {
        return Ok(1);
    }
    let count = bucket_counts().find(|&count| count >= least).ok_or(Limit::Memory)?;
    remember_capacity(c, count).map(|()| count)
}

fn remember_capacity(c: &mut Call, buckets: u64) -> Step {
    greatest_load(c).and_then(|load| c.store_size(c.lane(0), 1, (buckets as f64 * load) as u64))
}

fn needed_buckets(c: &mut Call) -> Step<Option<u64>> {
    const FIRST_CAPACITY: u64 = 11;
    let (buckets, elements) = (c.unsigned(1)?, c.unsigned(2)?.saturating_add(c.unsigned(3)?));
    let capacity = c.load_size(c.lane(0), 1)? as u64;
    if elements <= capacity {
        return Ok(None);
    }
    let least = elements.max(if capacity == 0 { FIRST_CAPACITY } else { 0 }) as f64 / greatest_load(c)?;
    if least < buckets as f64 {
        return remember_capacity(c, buckets).map(|()| None);
    }
    choose_buckets(c, ((least + 1.0) as u64).max(buckets.saturating_mul(2))).map(Some)
}
