//! How long messages take from this worker to its coordinator and back. A dialled-in brain's bytes
//! go that way, so that time is the farm's and not the brain's.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::sync::locked;

/// Shorter round trips are left to the margin. Excusing them too would let a brain make a lost game
/// void, by answering just after its deadline.
const WORTH_EXCUSING: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(crate) struct RelayDelay(Mutex<Echoes>);

#[derive(Default)]
struct Echoes {
    /// When the echo that is under way was sent.
    sent: Option<Instant>,
    /// When each echo returned and how long it took, if no later one took longer.
    slowest: Vec<(Instant, Duration)>,
}

impl RelayDelay {
    pub(crate) fn note_sent(&self, now: Instant) {
        locked(&self.0).sent = Some(now);
    }

    pub(crate) fn note_returned(&self, now: Instant) {
        let mut echoes = locked(&self.0);
        if let Some(took) = echoes.sent.take().map(|sent| now - sent) {
            echoes.slowest.retain(|&(_, earlier)| earlier > took);
            echoes.slowest.push((now, took));
        }
    }

    /// The longest round trip between `start` and `now`, counting one that is still under way.
    pub(super) fn longest(&self, start: Instant, now: Instant) -> Duration {
        let echoes = locked(&self.0);
        let under_way = echoes.sent.map(|sent| (now, now - sent));
        let within = |(returned, took): (Instant, Duration)| took.min(returned - start);
        let all = echoes.slowest.iter().copied().chain(under_way).map(within);
        let longest = all.max().filter(|&longest| longest >= WORTH_EXCUSING);
        longest.unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_part_of_a_slow_round_trip_that_falls_in_the_wait_is_excused() {
        let (delay, epoch) = (RelayDelay::default(), Instant::now());
        let at = |ms| epoch + Duration::from_millis(ms);
        for (sent, returned) in [(0, 500), (520, 580), (600, 602)] {
            delay.note_sent(at(sent));
            delay.note_returned(at(returned));
        }
        let longest = |start, now| delay.longest(at(start), at(now)).as_millis();
        assert_eq!(longest(0, 700), 500);
        assert_eq!(longest(400, 700), 100);
        assert_eq!(longest(510, 700), 60);
        assert_eq!(longest(590, 700), 0);
        delay.note_sent(at(620));
        assert_eq!(longest(590, 700), 80);
    }
}
