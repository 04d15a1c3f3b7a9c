//! How long a line a regex may be given.
//!
//! At worst a regex takes a step for each byte of a line and each of its own positions, and can't be
//! stopped within a line. A count such as `{100}` multiplies the positions of what it repeats.

use regex_syntax::hir::{Hir, HirKind};

/// A few seconds' worth.
const MAX_STEPS: usize = 200_000_000;

/// The worst case of a regex with no more positions than this takes a line that is made for it.
const USUAL_POSITIONS: usize = 1000;

pub(crate) fn max_line_bytes(regex: &str) -> usize {
    match regex_syntax::parse(regex).map_or(0, |hir| positions(&hir)) {
        0..=USUAL_POSITIONS => usize::MAX,
        positions => MAX_STEPS / positions,
    }
}

fn positions(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(_) => 1,
        HirKind::Literal(bytes) => bytes.0.len(),
        HirKind::Capture(group) => positions(&group.sub),
        HirKind::Repetition(repetition) => {
            let count = repetition.max.unwrap_or(repetition.min).max(1);
            positions(&repetition.sub).saturating_mul(count as usize)
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(positions).fold(0, usize::saturating_add)
        }
    }
}
