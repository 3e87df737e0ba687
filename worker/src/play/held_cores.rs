//! Deals a slot's cores to the brains that are held to their declared `threads`.

use std::time::{Duration, Instant};

use matchfarm_core::brains::brain::{Brain, Source};

use crate::os::{self, CoreClaim};

/// Cores are chosen anew for a game once they are this old. Workers in separate containers do not
/// see each other's claims, and must not stay on one core for ever.
const CLAIM_LIFE: Duration = Duration::from_secs(1);

/// How many cores `brain` is held to, or 0. An upload is held even if `holds_all` is not set.
pub(super) fn held_threads(brain: &Brain, holds_all: bool) -> usize {
    match &brain.source {
        Source::Program(it) if holds_all || it.untrusted => brain.threads.max(1) as usize,
        _ => 0,
    }
}

#[derive(Default)]
pub(super) struct HeldCores {
    claim: CoreClaim,
    /// How many cores were asked for, and when.
    asked: Option<(usize, Instant)>,
}

impl HeldCores {
    /// The cores of each seat, given its [`held_threads`]. Seats share cores only if together they
    /// want more than `most`.
    pub(super) fn deal(&mut self, threads: &[usize], most: usize) -> Vec<Vec<usize>> {
        let widest = threads.iter().copied().max().unwrap_or(0);
        let count = threads.iter().sum::<usize>().min(most.max(widest));
        let is_current =
            |(asked, at): (usize, Instant)| asked == count && at.elapsed() < CLAIM_LIFE;
        if count == 0 {
            *self = Self::default();
        } else if !self.asked.is_some_and(is_current) {
            let before = std::mem::take(&mut self.claim).cores;
            (self.claim, self.asked) = (CoreClaim::take(count), Some((count, Instant::now())));
            if self.claim.cores != before {
                os::unpin();
            }
        }
        in_turn(&self.claim.cores, threads)
    }
}

fn in_turn(cores: &[usize], threads: &[usize]) -> Vec<Vec<usize>> {
    let mut next = cores.iter().copied().cycle();
    let seat = |&wanted: &usize| next.by_ref().take(wanted.min(cores.len())).collect();
    threads.iter().map(seat).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seats_share_cores_only_once_all_are_dealt() {
        assert_eq!(in_turn(&[4], &[1, 1]), [[4], [4]]);
        assert_eq!(in_turn(&[4, 7], &[1, 1, 1]), [[4], [7], [4]]);
        assert_eq!(in_turn(&[4, 7], &[1, 0, 3]), [vec![4], vec![], vec![7, 4]]);
    }
}
