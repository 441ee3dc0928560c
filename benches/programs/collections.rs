//! Slices behind `&mut`, iterators, maps and formatting, with all of `std` in the module.

use std::collections::{BTreeMap, HashMap};

struct Random(u64);

impl Random {
    #[inline(never)]
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % bound
    }
}

#[inline(never)]
fn smooth(target: &mut [u64], source: &[u64]) {
    for (out, window) in target.iter_mut().zip(source.windows(3)) {
        *out = window.iter().sum::<u64>() / 3;
    }
}

fn visit(node: usize, edges: &[Vec<usize>], seen: &mut [bool]) -> u64 {
    seen[node] = true;
    edges[node].iter().map(|&next| if seen[next] { 0 } else { visit(next, edges, seen) }).sum::<u64>() + 1
}

fn main() {
    let (mut random, mut total) = (Random(1), 0);
    for _ in 0..env!("SCALE").parse().unwrap() {
        let mut numbers: Vec<u64> = (0..3000).map(|_| random.below(100_000)).collect();
        let mut smoothed = vec![0; numbers.len()];
        smooth(&mut smoothed, &numbers);
        numbers.sort_unstable();
        smoothed.sort();
        let (mut counts, mut names) = (HashMap::new(), BTreeMap::new());
        for number in &numbers {
            *counts.entry(number % 257).or_insert(0) += 1;
        }
        for number in smoothed.iter().step_by(10) {
            names.insert(format!("{number:x}"), *number);
        }
        let edges: Vec<Vec<usize>> = (0..500).map(|_| (0..3).map(|_| random.below(500) as usize).collect()).collect();
        total += visit(0, &edges, &mut [false; 500]) + counts[&5] + names.values().take(9).sum::<u64>();
    }
    println!("{total}");
}
