//! The list of workers, with a flag on any that stands out.

use matchfarm_proto::v1::Worker;

use super::Present;
use crate::error::Result;
use crate::store::{Store, WorkerState};

pub fn workers(store: &Store, present: &Present) -> Result<Vec<Worker>> {
    let mut workers = store.workers()?;
    flag_outliers(&mut workers);
    for worker in &mut workers {
        // Clients know three states.
        let has_left = worker.state == WorkerState::Left.to_string();
        if has_left || !present.is_hosted {
            (worker.state, worker.leased) = (WorkerState::Lost.to_string(), 0);
        }
        worker.flags.extend(has_left.then(|| "left".to_owned()));
    }
    Ok(workers)
}

/// Whether `own` forfeits in games are at least twice the rate of `rest`, and too many for chance.
fn forfeits_stand_out(own: (u64, u64), rest: (u64, u64)) -> bool {
    let [forfeits, games, other_forfeits, other_games] =
        [own.0, own.1, rest.0, rest.1].map(|count| count as f64);
    if own.0 < 2 || rest.1 == 0 {
        return false;
    }
    let (rate, other_rate) = (forfeits / games, other_forfeits / other_games);
    let pooled = (forfeits + other_forfeits) / (games + other_games);
    let error = (pooled * (1.0 - pooled) * (1.0 / games + 1.0 / other_games)).sqrt();
    rate >= 2.0 * other_rate && rate - other_rate > 3.0 * error
}

fn flag_outliers(workers: &mut [Worker]) {
    let games: u64 = workers.iter().map(|worker| worker.games).sum();
    let forfeits: u64 = workers.iter().map(|worker| worker.forfeits).sum();
    let mut speeds: Vec<u32> = workers.iter().map(|worker| worker.speed).collect();
    speeds.sort_unstable();
    for worker in workers {
        let rest = (forfeits - worker.forfeits, games - worker.games);
        if forfeits_stand_out((worker.forfeits, worker.games), rest) {
            worker.flags.push("many forfeits".to_owned());
        }
        if worker.speed < speeds[speeds.len() / 2] / 2 {
            worker.flags.push("slow".to_owned());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_difference_is_flagged() {
        let mut workers = [(100, 3, 900), (100, 5, 1000), (20, 15, 950), (2, 1, 300)].map(
            |(games, forfeits, speed)| Worker {
                games,
                forfeits,
                speed,
                ..Worker::default()
            },
        );
        flag_outliers(&mut workers);
        assert_eq!(
            workers.map(|worker| worker.flags.join(",")),
            ["", "", "many forfeits", "slow"]
        );
    }
}
