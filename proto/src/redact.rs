//! Redaction: the one place that removes from an answer what only admins may read.
//!
//! The services use it for callers who are not admins, and the dashboard for its visitors.

use matchfarm_core::brains::dial_in::ADDRESS_PREFIX;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::rules::game::Side;

use crate::{TournamentState, v1};

pub trait Redact {
    fn redact(&mut self);

    fn redacted_unless(mut self, is_admin: bool) -> Self
    where
        Self: Sized,
    {
        if !is_admin {
            self.redact();
        }
        self
    }
}

impl<T: Redact> Redact for Option<T> {
    fn redact(&mut self) {
        self.iter_mut().for_each(T::redact);
    }
}

impl<T: Redact> Redact for Vec<T> {
    fn redact(&mut self) {
        self.iter_mut().for_each(T::redact);
    }
}

/// Implements [`Redact`] for messages whose secrets are all in the named fields.
macro_rules! redact_fields {
    ($($message:ident: $($field:ident),+;)+) => {$(
        impl Redact for v1::$message {
            fn redact(&mut self) {
                $(self.$field.redact();)+
            }
        }
    )+};
}

redact_fields! {
    Appearance: progress;
    BrowseGamesResponse: games;
    GetBrainResponse: appearances;
    GetGameResponse: game;
    GetLeagueEntrantResponse: standing, losses;
    GetOverviewResponse: active, past;
    GetSummaryResponse: progress;
    ListTournamentsResponse: tournaments;
    ListCorrectionsResponse: corrections;
    ListGamesResponse: games;
    Tournament: conditions, brains, extras;
    WatchGamesResponse: games;
}

impl Redact for v1::Correction {
    fn redact(&mut self) {
        if self.public_note.is_some() {
            self.note.clone_from(&self.public_note);
        }
    }
}

impl Redact for v1::Standing {
    fn redact(&mut self) {
        self.real_name = None;
    }
}

impl Redact for v1::Progress {
    fn redact(&mut self) {
        if let Some(cause) = &mut self.pause_cause {
            let public = self.public_pause_cause.as_deref();
            public.unwrap_or("the farm met a fault").clone_into(cause);
        }
        // The seeds of all of a referee's games follow from the tournament's.
        if self.seats.is_some() && !self.state().is_some_and(TournamentState::has_ended) {
            (self.seed, self.seed_withheld) = (0, true);
        }
    }
}

impl Redact for v1::GetSettingsResponse {
    fn redact(&mut self) {
        self.tournament.redact();
        self.origin.redact();
        for identity in &mut self.identities {
            if identity.real_name.is_some() {
                (self.tournament.iter_mut()).for_each(|it| it.hide_author(&identity.brain));
                // A digest could be matched with a tournament in which it played under its name.
                *identity = v1::Identity {
                    brain: std::mem::take(&mut identity.brain),
                    seed_rating: identity.seed_rating,
                    ..v1::Identity::default()
                };
            }
        }
        if let Some(tournament) = self.tournament.as_mut().filter(|_| self.seed_is_secret) {
            (tournament.seed, self.seed_withheld) = (0, true);
        }
    }
}

impl v1::Tournament {
    /// Removes the settings of a brain in which its author can write a name.
    fn hide_author(&mut self, name: &str) {
        for brain in self.brains.iter_mut().filter(|brain| brain.name == name) {
            (brain.options, brain.requires) = Default::default();
        }
        if let Some(own) = self.extras.as_mut().and_then(|it| it.brains.get_mut(name)) {
            own.commit = None;
        }
    }
}

impl Redact for v1::GetStandingsResponse {
    fn redact(&mut self) {
        self.standings.redact();
        self.progress.redact();
        self.warnings.clone_from(&self.public_warnings);
    }
}

impl Redact for v1::WatchTournamentResponse {
    fn redact(&mut self) {
        self.progress.redact();
        self.warnings.clear();
    }
}

impl Redact for v1::LiveGame {
    fn redact(&mut self) {
        self.played.redact();
        // A public referee vouches only for its frames. The seed would foretell the game's chance.
        let played = self.played.as_mut();
        if let Some(game) = played.and_then(|it| it.referee_game.as_mut()) {
            (game.seed, game.answers) = Default::default();
        }
    }
}

impl Redact for v1::StoredGame {
    fn redact(&mut self) {
        self.redact_except(|_| false);
    }
}

impl v1::StoredGame {
    /// See [`v1::PlayedGame::redact_except`].
    #[doc(hidden)]
    pub fn redact_except(&mut self, is_own: impl Fn(usize) -> bool) {
        if let Some(played) = &mut self.played {
            played.redact_hiding(is_own, self.has_pseudonyms);
        }
    }

    /// Records get published, so with pseudonyms even an admin's have only the public causes.
    #[doc(hidden)]
    pub fn redact_for_record(&mut self) {
        if let Some(played) = self.played.as_mut().filter(|_| self.has_pseudonyms) {
            played.redact_logs(|_| false, true);
        }
    }
}

impl Redact for v1::PlayedGame {
    fn redact(&mut self) {
        self.redact_except(|_| false);
    }
}

impl v1::PlayedGame {
    /// Redacts it for somebody who owns some of its brains, and so may read their logs. `is_own`
    /// takes a seat of a referee's game, or the index of a board game's side.
    #[doc(hidden)]
    pub fn redact_except(&mut self, is_own: impl Fn(usize) -> bool) {
        self.redact_hiding(is_own, false);
    }

    fn redact_hiding(&mut self, is_own: impl Fn(usize) -> bool, has_pseudonyms: bool) {
        let secret = self.referee_game.as_mut().filter(|game| game.secret);
        let is_secret = secret.is_some();
        if let Some(game) = secret {
            (game.seed, game.answers, game.frames) = Default::default();
            game.withheld = true;
        }
        self.redact_logs(is_own, is_secret || has_pseudonyms);
    }

    fn redact_logs(&mut self, is_own: impl Fn(usize) -> bool, drops_quotations: bool) {
        for incident in &mut self.incidents {
            let side = incident.side().map(Side::index);
            let place = incident.seat.map(|seat| seat as usize).or(side);
            if !place.is_some_and(&is_own) {
                incident.redact();
                if drops_quotations {
                    incident.drop_quotations();
                }
            }
        }
        if !(0..self.dialogues.len()).any(&is_own) {
            self.dialogues.clear();
        }
        for (place, dialogue) in self.dialogues.iter_mut().enumerate() {
            if !is_own(place) {
                dialogue.clear();
            }
        }
    }
}

impl v1::Incident {
    /// Replaces a message that may quote an answer, or what the referee said of a seat's hand.
    #[doc(hidden)]
    pub fn drop_quotations(&mut self) {
        match self.reason() {
            Some(Reason::IllegalMove) => self.message = "it broke the rules".to_owned(),
            Some(Reason::Protocol) => self.message = "it broke the protocol".to_owned(),
            _ => {}
        }
    }
}

/// For anyone but the person who plays it, admins included.
impl Redact for v1::HumanGame {
    fn redact(&mut self) {
        let Some(seat) = &mut self.seat else { return };
        seat.prompt = None;
        if let Some(news) = &mut seat.news {
            news.view = None;
            (news.lines).retain(|line| line.kind() == v1::SeatLineKind::Shown);
        }
    }
}

impl Redact for v1::Incident {
    fn redact(&mut self) {
        use Reason::*;
        // This is the forfeit's own reason, even if the game has been overruled since.
        let public = match self.reason() {
            Some(Time | IllegalMove | Protocol | Memory) => &self.message,
            Some(NoStart) => "it did not start",
            // The worker says how the process ended, if it could tell.
            Some(Crash) => {
                (self.public_message.as_deref()).unwrap_or("it exited or hung up during the game")
            }
            Some(Rules | Resignation | Adjudication | MoveLimit) | None => "it forfeited the game",
        };
        self.message = public.to_owned();
        self.dialogue.clear();
        self.stderr.clear();
    }
}

/// The file name at the end of a path that begins at the root, a home folder, a Windows drive or
/// `file:/`. `None` for any other text, since an option's value such as `1/2` is not a path.
fn last_part(text: &str) -> Option<&str> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    match text.as_bytes() {
        [b'/' | b'\\', ..]
        | [b'~', b'/', ..]
        | [_, b':', b'/' | b'\\', ..]
        | [b'f', b'i', b'l', b'e', b':', b'/', ..] => {
            text.trim_end_matches(SEPARATORS).rsplit(SEPARATORS).next()
        }
        _ => None,
    }
}

/// Shortens a path to `.../name`. The dots show that something was left out.
fn drop_folders(text: &mut String) {
    if let Some(name) = last_part(text) {
        *text = format!(".../{name}");
    }
}

impl Redact for v1::Conditions {
    fn redact(&mut self) {
        self.syzygy.iter_mut().for_each(drop_folders);
    }
}

impl Redact for v1::Extras {
    fn redact(&mut self) {
        for harness in self.coursework.iter_mut().flat_map(|it| &mut it.harnesses) {
            *harness = v1::Harness {
                module: std::mem::take(&mut harness.module),
                protocol: std::mem::take(&mut harness.protocol),
                for_entrants: harness.for_entrants,
                ..v1::Harness::default()
            };
        }
        for brain in self.brains.values_mut() {
            // Like a command, these lines may hold paths or a licence key anywhere.
            brain.init.clear();
            if let Some(commit) = &mut brain.commit {
                drop_folders(&mut commit.repository);
            }
        }
    }
}

impl Redact for v1::Brain {
    fn redact(&mut self) {
        use v1::brain::Source;
        (self.options.iter_mut()).for_each(|option| drop_folders(&mut option.value));
        match &mut self.source {
            Some(Source::Program(program)) => {
                *program = v1::Program {
                    platform: program.platform.take(),
                    untrusted: program.untrusted,
                    ..v1::Program::default()
                }
            }
            Some(Source::Remote(remote)) => {
                // Anyone may know that a brain has dialled in, but not with which token.
                let kept = remote
                    .address
                    .starts_with(ADDRESS_PREFIX)
                    .then_some(ADDRESS_PREFIX);
                (remote.address, remote.machine) = (kept.unwrap_or_default().to_owned(), None)
            }
            Some(Source::Broken(cause)) => "it cannot run".clone_into(cause),
            Some(Source::Builtin(_)) | None => {}
        }
    }
}

impl Redact for v1::Origin {
    fn redact(&mut self) {
        *self = Self {
            book_path: (self.book_path.as_deref())
                .map(|path| last_part(path).unwrap_or(path).to_owned()),
            book_settings: std::mem::take(&mut self.book_settings),
            ..Self::default()
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_keeps_the_name_of_its_file_but_not_the_folders() {
        for (value, public) in [
            ("/home/ann/My Nets/big.nnue", ".../big.nnue"),
            ("/srv/wdl:/srv/dtz/", ".../dtz"),
            ("~/nets/big.nnue", ".../big.nnue"),
            (r"Z:\home\ann\big.nnue", ".../big.nnue"),
            ("C:/Users/ann/book.bin", ".../book.bin"),
            (r"\\server\share\tables", ".../tables"),
            (".../big.nnue", ".../big.nnue"),
            ("1/2", "1/2"),
            ("big.nnue", "big.nnue"),
        ] {
            let option = v1::Setting {
                name: "File".into(),
                value: value.into(),
            };
            let brain = v1::Brain {
                options: vec![option],
                ..v1::Brain::default()
            };
            assert_eq!(brain.redacted_unless(false).options[0].value, public);
        }
    }
}
