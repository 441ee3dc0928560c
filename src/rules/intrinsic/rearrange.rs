//! The intrinsics that only move lanes, to positions that are known before the call runs.

use super::site::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Insert,
    Extract,
    Reverse,
    Interleave(usize),
    Deinterleave(usize),
    SpliceLeft,
    SpliceRight,
    /// The older form of both, with a negative amount for the right.
    Splice,
    Transpose,
}

impl Order {
    /// For each lane of the result, the argument and the lane that it copies. `None` is poison.
    pub fn sources(self, site: &Site) -> Option<Vec<Option<(usize, usize)>>> {
        let (first, result) = (site.arguments.first()?, site.results.first()?);
        let (n, m) = (first.lanes, result.lanes);
        let each = |source: &dyn Fn(usize) -> (usize, usize)| {
            Some((0..m * site.results.len()).map(|lane| Some(source(lane))).collect())
        };
        let window = |start: usize| each(&|lane| ((start + lane) / n, (start + lane) % n));
        let all_poison = Some(vec![None; m]);
        match self {
            Self::Insert => {
                site.check("A Am # > A")?;
                let part = site.arguments[1];
                let start = site.count(2)?.saturating_mul(part.scale);
                let span = start..start.saturating_add(part.lanes);
                if span.end > n {
                    return all_poison;
                }
                each(&|lane| if span.contains(&lane) { (1, lane - start) } else { (0, lane) })
            }
            Self::Extract => {
                site.check("A # > Am")?;
                let start = site.count(1)?.saturating_mul(result.scale);
                if start.saturating_add(m) > n { all_poison } else { window(start) }
            }
            Self::Reverse => {
                site.check("A > A")?;
                each(&|lane| (0, n - 1 - lane))
            }
            Self::Interleave(factor) => {
                site.check(&format!("{}> Am", "A ".repeat(factor))).filter(|()| m == n * factor)?;
                each(&|lane| (lane % factor, lane / factor))
            }
            Self::Deinterleave(factor) => {
                site.check(&format!("A >{}", " Am".repeat(factor))).filter(|()| n == m * factor)?;
                each(&|lane| (0, lane % m * factor + lane / m))
            }
            Self::SpliceLeft | Self::SpliceRight | Self::Splice => {
                site.check("A A # > A")?;
                let amount = site.arguments[2].constant?;
                let distance = usize::try_from(amount.unsigned_abs()).ok()?;
                match self {
                    _ if distance > n || (amount < 0 && self != Self::Splice) => all_poison,
                    _ if self == Self::SpliceRight || amount < 0 => window(n - distance),
                    _ => window(distance),
                }
            }
            Self::Transpose => {
                site.check("A # # > A")?;
                let (rows, columns) = (site.count(1)?, site.count(2)?);
                rows.checked_mul(columns).filter(|&size| size == n)?;
                each(&|lane| (0, lane % columns * rows + lane / columns))
            }
        }
    }
}
