//! Warns of settings that can have no effect, given the other settings and the brains.
//!
//! Settings that one brain's protocol cannot use are left to [`protocols::ineffective_settings`].

use std::ops::Range;

use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::brains::protocols;
use matchfarm_core::input::spec::Spec;
use matchfarm_core::referee::Conditions;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::rules::game::Game;
use matchfarm_core::tournament::competition::Competition;
use matchfarm_core::tournament::{Openings, Tournament, formats};

use super::openings::BookShape;
use crate::submission::describe::Description;

/// A tournament, with the settings as they were written.
pub(super) struct EffectCheck<'a> {
    pub tournament: &'a Tournament,
    pub game: &'a dyn Game,
    pub every_brain: &'a Description,
    /// Each `[[brain]]`, with the indices of the brains that came from it.
    pub described: &'a [(Description, Range<usize>)],
    /// `None` while the number of entrants is unknown.
    pub competition: Option<&'a Competition>,
    pub repeat: Option<u32>,
    pub book: Option<&'a BookShape>,
}

impl EffectCheck<'_> {
    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        self.of_brains(&mut warnings);
        self.of_shared_settings(&mut warnings);
        self.of_format(&mut warnings);
        self.of_openings(&mut warnings);
        self.of_length(&mut warnings);
        warnings
    }

    fn of_brains(&self, warnings: &mut Vec<String>) {
        let EffectCheck { every_brain, .. } = self;
        let mut brains = self.tournament.brains.clone();
        for (description, numbers) in self.described {
            for brain in &mut brains[numbers.clone()] {
                // An option that only repeats `ponder` is in order.
                if description.extras.ponder
                    && protocols::why_not_ponder(brain, self.game).is_none()
                {
                    brain
                        .options
                        .retain(|(name, _)| !name.trim().eq_ignore_ascii_case("ponder"));
                }
                // A top-level key is a default for the brains that can use it, so the others get no
                // warning.
                if !matches!(brain.source, Source::Program(_)) {
                    brain.restart = description.restart && !every_brain.restart;
                    if description.threads == every_brain.threads {
                        brain.threads = 1;
                    }
                }
            }
        }
        // Entrants will be programs. This placeholder prevents warnings that every brain is built
        // in.
        if self.tournament.entrants.is_some() {
            brains.push(Brain::new("entrants", Source::Broken(String::new())));
        }
        let conditions = &self.tournament.conditions;
        warnings.extend(protocols::ineffective_settings_of_all(
            &brains, self.game, conditions,
        ));
    }

    /// Warns of top-level defaults that every brain overrides or cannot use.
    fn of_shared_settings(&self, warnings: &mut Vec<String>) {
        let (shared, conditions) = (self.every_brain, &self.tournament.conditions);
        let all = || self.described.iter().map(|(description, _)| description);
        let engines = || all().filter(|it| it.builtin.is_none());
        let with_protocol = || engines().filter(|it| !it.entrants);
        let programs = || engines().filter(|it| it.address.is_none());
        let mut unused = Vec::new();
        for option in &shared.options {
            let (name, value) = (&option.name, &option.value);
            let mut options = engines().flat_map(|it| &it.options);
            if !options.any(|it| it.name.eq_ignore_ascii_case(name) && it.value == *value) {
                unused.push(format!("the option {name}={value}"));
            }
        }
        if let Some(protocol) = shared.protocol
            && !with_protocol().any(|it| it.protocol == shared.protocol)
        {
            unused.push(format!("protocol {protocol}"));
        }
        if let Some(ending) = shared.line_ending
            && !with_protocol().any(|it| it.line_ending == shared.line_ending)
        {
            unused.push(format!("line_ending {ending}"));
        }
        if let Some(threads @ 2..) = shared.threads
            && !programs().any(|it| it.threads == shared.threads)
        {
            unused.push(format!("threads = {threads}"));
        }
        if shared.restart && !programs().any(|it| it.restart) {
            unused.push("restart".to_owned());
        }
        let is_all_builtin = engines().next().is_none();
        let why = match is_all_builtin {
            true => {
                "every brain is built in; only its spec sets such a brain, as in \
                     builtin:search:depth=4"
            }
            false => {
                "every brain that could take it has a value of its own; change those, \
                      or leave it out"
            }
        };
        warnings.extend((unused.iter()).map(|it| format!("{it} has no effect, since {why}")));

        let time = conditions.time;
        if time != TimeControl::default() && all().all(|it| it.time.is_some_and(|own| own != time))
        {
            warnings.push(format!(
                "time {time} has no effect, since every brain has a time of its own; \
                 change those, or leave it out"
            ));
        }
        if is_all_builtin && conditions.log_dialogue {
            warnings.push(
                "--log-dialogue has nothing to write, since every brain is built in; \
                 \"matchfarm brain SPEC\" runs one as a program"
                    .to_owned(),
            );
        }
    }

    fn of_format(&self, warnings: &mut Vec<String>) {
        let Tournament { format, ladder, .. } = self.tournament;
        let (rated, alternate) = (self.tournament.rated, self.tournament.alternate);
        let usual = Tournament::new("", Conditions::new(""), Vec::new(), 0);
        if !rated && *ladder != usual.ladder {
            warnings.push(format!(
                "ladder {ladder:?} has no effect, since the tournament is not rated; \
                 set rated = true, or leave it out"
            ));
        }
        let is_test = formats::is_sequential_test(format);
        if is_test && !alternate {
            warnings.push(
                "with alternate = false the candidate plays the same side in every game, so the \
                 test also measures that side's advantage; leave alternate out"
                    .to_owned(),
            );
        }
        let is_match = self.tournament.brains.len() == 2 && self.tournament.entrants.is_none();
        let has_openings = self.tournament.openings != Openings::None;
        if let Some(games @ 3..) = self.tournament.games
            && games % 2 == 1
            && (is_test || is_match && alternate && has_openings && self.repeat != Some(1))
        {
            let consequence = match is_test {
                true => "the test counts only pairs of games, so the last game has no effect on it",
                false => "the last opening is played from one side only",
            };
            let even = games + 1;
            warnings.push(format!(
                "games = {games} is odd, and {consequence}; give an even number such as {even}"
            ));
        }
        self.of_groups(warnings);
    }

    fn of_groups(&self, warnings: &mut Vec<String>) {
        // The canonical spec has only the options that differ from their defaults.
        let spec = Spec::parse(&self.tournament.format).ok();
        let Some(mut spec) = spec.filter(|spec| spec.name() == "groups") else {
            return;
        };
        let groups = self.competition.map(|it| it.next_tables().len());
        if groups == Some(1) {
            let given = ["advance", "seeding"].map(|key| Some((key, spec.text(key)?)));
            warnings.extend(given.into_iter().flatten().map(|(key, value)| {
                format!(
                    "{key}={value} has no effect, since all the brains are in one group, which \
                     is the final; give the groups a smaller size"
                )
            }));
        }
    }

    fn of_openings(&self, warnings: &mut Vec<String>) {
        if self.tournament.openings == (Openings::Random { plies: 0 }) {
            warnings.push(
                "openings \"random:plies=0\" has no effect, since it plays no move; \
                 give plies=1 or more"
                    .to_owned(),
            );
        }
        let Some(book) = self.book else {
            return;
        };
        match (book.most_moves, book.plies) {
            (0, Some(0)) if !book.has_positions => warnings.push(
                "the book has no effect, since plies = 0 keeps none of its moves; \
                 raise plies, or leave it out"
                    .to_owned(),
            ),
            (0, Some(plies @ 1..)) => warnings.push(format!(
                "plies = {plies} has no effect, since the book holds positions and no moves; \
                 leave it out"
            )),
            _ => {}
        }
    }

    /// Warns of openings and adjudication rules that do not fit within `max_plies`.
    fn of_length(&self, warnings: &mut Vec<String>) {
        let conditions = &self.tournament.conditions;
        let Some(limit) = conditions.max_plies.or(self.game.default_max_plies()) else {
            return;
        };
        let opening = match self.tournament.openings {
            Openings::Random { plies } => plies,
            _ => self.book.map_or(0, |book| book.fewest_moves),
        };
        if opening >= limit {
            warnings.push(format!(
                "max_plies = {limit} counts the {opening} plies of the opening too, so games can \
                 be drawn before a brain has moved; raise max_plies, or shorten the openings"
            ));
            return;
        }
        // A position from a book may begin at any move number.
        let counts_from_start = !self.book.is_some_and(|book| book.has_positions);
        let resign = conditions.resign.map(|rule| opening + 2 * rule.moves - 1);
        let draw = conditions.draw.map(|rule| {
            let after = if counts_from_start { rule.after } else { 0 };
            (opening + 2 * rule.moves).max(2 * after)
        });
        for (key, earliest) in [("resign", resign), ("draw", draw)] {
            if let Some(earliest) = earliest.filter(|&earliest| earliest > limit) {
                warnings.push(format!(
                    "{key} has no effect, since it needs {earliest} plies and every game ends \
                     by ply {limit}; raise max_plies, or lower the rule's numbers"
                ));
            }
        }
    }
}
