//! Converting a game's searches, scale factor, counts of pondering and usage.

use std::time::Duration;

use matchfarm_core::limits::MAX_PV;
use matchfarm_core::referee::details::{GameDetails, PonderCount, Search, Usage};

use super::ConvertError;
use crate::packing::{pack_searches, unpack_searches};
use crate::v1;

impl From<&v1::Search> for Search {
    fn from(search: &v1::Search) -> Self {
        Self {
            nodes: search.nodes,
            nps: search.nps,
            seldepth: search.seldepth,
            hashfull: search.hashfull,
            tbhits: search.tbhits,
            pv: search.pv.clone(),
        }
    }
}

impl v1::PlayedGame {
    /// `None` if that seat's brain was not measured.
    #[doc(hidden)]
    pub fn usage_of(&self, seat: usize) -> Option<Usage> {
        let usage = self.usage.get(seat)?;
        Some(Usage {
            cpu: Duration::from_micros(usage.cpu_us?),
            peak_memory: usage.peak_memory_bytes,
        })
    }

    /// By seat, or empty.
    #[doc(hidden)]
    pub fn usages(&self) -> Vec<Option<Usage>> {
        Vec::from_iter((0..self.usage.len()).map(|seat| self.usage_of(seat)))
    }

    #[doc(hidden)]
    pub fn set_usage(&mut self, seats: &[Option<Usage>]) {
        let sent = |usage: &Option<Usage>| v1::SeatUsage {
            cpu_us: usage.map(|it| it.cpu.as_micros() as u64),
            peak_memory_bytes: usage.map_or(0, |it| it.peak_memory),
        };
        self.usage = match seats.iter().any(Option::is_some) {
            true => seats.iter().map(sent).collect(),
            false => Vec::new(),
        };
    }

    /// Refuses details that do not fit the game.
    #[doc(hidden)]
    pub fn check_details(&self) -> Result<(), ConvertError> {
        let plies = self.times_us.len();
        let seats = self.referee_game.as_ref().map_or(2, |it| it.seats.len());
        let is_played = |search: &v1::Search| (search.ply as usize) < plies;
        let is_possible =
            |&v1::PonderCount { guesses, hits }| PonderCount { guesses, hits }.fits(plies);
        let unpacked = unpack_searches(&self.packed_searches)?;
        let searches = if unpacked.is_empty() {
            &self.searches
        } else {
            &unpacked
        };
        let flaw = if !unpacked.is_empty() && !self.searches.is_empty() {
            "it has searches in both forms"
        } else if !searches.is_sorted_by(|one, next| one.ply < next.ply) {
            "its searches are not in the order of their plies"
        } else if !searches.last().is_none_or(is_played) {
            "it has a search for a move that was not played"
        } else if searches
            .iter()
            .any(|search| search.pv.len() > MAX_PV || search.pv.contains(char::is_control))
        {
            "a principal variation is too long, or is not a line of moves"
        } else if !(self.scale_factor).is_none_or(|factor| factor.is_finite() && factor > 0.0) {
            "its scale factor is not a positive number"
        } else if !matches!(self.pondering.len(), 0 | 2) || !self.pondering.iter().all(is_possible)
        {
            "its counts of pondering do not fit its moves"
        } else if ![0, seats].contains(&self.usage.len()) {
            "its CPU times do not fit its seats"
        } else {
            return Ok(());
        };
        Err(ConvertError(flaw.to_owned()))
    }

    /// Moves `searches` into `packed_searches`, for a worker's report.
    #[doc(hidden)]
    pub fn pack_searches(&mut self) {
        self.packed_searches = pack_searches(&std::mem::take(&mut self.searches));
    }

    /// A search for a move that was not played is left out.
    #[doc(hidden)]
    pub fn details(&self) -> GameDetails {
        let mut details = GameDetails {
            scale_factor: self.scale_factor,
            usage: self.usages(),
            ..GameDetails::default()
        };
        for search in &self.searches {
            (details.searches).resize_with(self.times_us.len(), Search::default);
            if let Some(entry) = details.searches.get_mut(search.ply as usize) {
                *entry = search.into();
            }
        }
        for (count, sent) in details.pondering.iter_mut().zip(&self.pondering) {
            (count.guesses, count.hits) = (sent.guesses, sent.hits);
        }
        details
    }

    #[doc(hidden)]
    pub fn set_details(&mut self, details: GameDetails) {
        self.searches = Vec::with_capacity(details.searches.len());
        let searches = (0..).zip(details.searches).filter(|(_, it)| !it.is_empty());
        self.searches
            .extend(searches.map(|(ply, search)| v1::Search {
                ply,
                nodes: search.nodes,
                nps: search.nps,
                seldepth: search.seldepth,
                hashfull: search.hashfull,
                tbhits: search.tbhits,
                pv: search.pv,
            }));
        self.scale_factor = details.scale_factor;
        self.set_usage(&details.usage);
        let sent = |PonderCount { guesses, hits }| v1::PonderCount { guesses, hits };
        self.pondering = match details.pondering.iter().any(|count| count.guesses > 0) {
            true => details.pondering.map(sent).into(),
            false => Vec::new(),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn details_that_do_not_fit_their_game_are_refused() {
        let search = |ply| v1::Search {
            ply,
            nodes: 1,
            ..v1::Search::default()
        };
        let sound = v1::PlayedGame {
            times_us: vec![0; 3],
            searches: vec![search(0), search(2)],
            scale_factor: Some(1.5),
            usage: vec![
                v1::SeatUsage::default(),
                v1::SeatUsage {
                    cpu_us: Some(0),
                    peak_memory_bytes: 9,
                },
            ],
            pondering: vec![
                v1::PonderCount {
                    guesses: 1,
                    hits: 1
                };
                2
            ],
            ..v1::PlayedGame::default()
        };
        assert!(sound.check_details().is_ok());
        let mut copy = sound.clone();
        copy.set_details(sound.details());
        assert_eq!(copy, sound);
        let damages: [fn(&mut v1::PlayedGame); 7] = [
            |game| game.usage.truncate(1),
            |game| game.searches[1].ply = 0,
            |game| game.searches[1].ply = 3,
            |game| game.searches[1].pv = "a".repeat(MAX_PV + 1),
            |game| game.scale_factor = Some(f64::NAN),
            |game| game.pondering[0].hits = 2,
            |game| game.pondering.truncate(1),
        ];
        for damage in damages {
            let mut game = sound.clone();
            damage(&mut game);
            assert!(game.check_details().is_err(), "{game:?}");
            game.pack_searches();
            assert!(game.check_details().is_err(), "{game:?}");
        }
        copy.pack_searches();
        assert!(copy.check_details().is_ok());
        copy.searches = sound.searches;
        assert!(copy.check_details().is_err());
    }
}
