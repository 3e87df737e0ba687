//! The top-level keys of a tournament file. Each is also a flag.

use anyhow::Result;
use matchfarm_core::extras::SyzygyRule;
use matchfarm_core::input::suggest;
use matchfarm_core::input::units::{parse_duration, parse_size};
use matchfarm_core::limits::{MAX_GAMES, MAX_LEVEL, MAX_PLIES, MAX_PRIORITY};
use matchfarm_core::referee::{DrawRule, ResignRule};
use matchfarm_core::tournament::formats;

use super::draft::TournamentDraft;
use super::game::GameSetting;
use super::openings::OpeningSource;
use crate::settings::Setting;
use crate::submission::describe::Description;

const MAX_SCORE: u32 = 1_000_000;

pub(crate) struct TournamentKey {
    pub name: &'static str,
    /// What `--help` calls the value.
    pub value: &'static str,
    pub help: &'static str,
    pub set: fn(&mut TournamentDraft, &Setting) -> Result<()>,
}

pub(crate) const BOOLEAN: &str = "BOOL";

/// A key that sets one field of the draft, or else a default for every brain.
macro_rules! key {
    ($name:literal, $value:expr, $help:literal) => {
        TournamentKey {
            name: $name,
            value: $value,
            help: $help,
            set: |draft, setting| draft.every_brain.set(setting),
        }
    };
    ($name:literal, $value:expr, $help:literal, $($field:ident).+ = |$setting:ident| $read:expr) => {
        TournamentKey {
            name: $name,
            value: $value,
            help: $help,
            set: |draft, $setting| {
                draft.$($field).+ = $read;
                Ok(())
            },
        }
    };
}

#[rustfmt::skip]
pub(crate) const KEYS: &[TournamentKey] = &[
    key!("name", "NAME", "The tournament's name [default: the file's, or the game's]",
        tournament.name = |it| it.name()?),
    key!("game", "SPEC", "The game, as in gomoku:size=20 or referee:file=tron.py,seats=4; `matchfarm rules` lists them",
        game = |it| Some(GameSetting::read(it)?)),
    key!("format", "SPEC", "round-robin (default), gauntlet, groups, swiss, knockout, sprt, adaptive, league or spsa",
        tournament.format = |it| it.parse(formats::canonical)?),
    key!("games", "N", "Games in each match, or at each table [default: 2; for sprt, no cap]",
        tournament.games = |it| it.unless_none(|it| it.number(1..=MAX_GAMES))?),
    TournamentKey { name: "parameters", value: "FILE", set: |draft, it| draft.tuning.set_parameters(it),
        help: "The options to tune: OpenBench's or fishtest's lines, weather-factory's JSON, or names" },
    key!("pairs", "N", "Pairs of games in a tune [default: 10000]",
        tournament.games = |it| Some(2 * it.number(1..=MAX_GAMES / 2)?)),
    key!("rank_by", "points|score", "What orders the table [default: points; with one seat, score]",
        rank_by = |it| Some(rank_by(it)?)),
    key!("alternate", BOOLEAN, "Swap sides after each game [default: true]",
        tournament.alternate = |it| it.boolean()?),
    key!("time", "TIME", "10s/move (default), 180s/game, 60+0.6, 40/300, nodes=5000 or depth=6",
        tournament.conditions.time = |it| it.parse(str::parse)?),
    key!("margin", "DURATION", "Grace before a loss on time [default: 50ms]",
        tournament.conditions.margin = |it| it.parse_value(parse_duration)?),
    key!("scale_nps", "N", "The speed for which the clocks are meant; each worker scales them by its bench",
        extras.scale_nps = |it| it.unless_none(|it| it.number(1..=i64::MAX as u64))?),
    key!("startup", "DURATION", "Allowance for start and handshake, off the clock [default: 10s]",
        tournament.conditions.startup = |it| startup(it)?),
    key!("memory", "SIZE", "Memory for each brain's processes [default: its share of the slot's]",
        tournament.conditions.memory = |it| it.unless_none(|it| it.parse_value(parse_size))?),
    key!("rated", BOOLEAN, "Read and update the ladder [default: true; for sprt, false]",
        rated = |it| Some(it.boolean()?)),
    key!("ladder", "NAME", "The ladder that keeps the ratings [default: default]",
        tournament.ladder = |it| it.name()?),
    key!("pseudonyms", BOOLEAN, "Students play under pseudonyms, and only admins see who is who [default: false]",
        extras.pseudonyms = |it| it.boolean()?),
    key!("dial_in", BOOLEAN, "Take entrants' brains that play from their own machines, unconfined [default: true; with a harness, false]",
        extras.dial_in = |it| Some(it.boolean()?)),
    key!("dial_in_wait", "DURATION", "How long to wait for such a brain before it forfeits [default: 5m]",
        extras.dial_in_wait = |it| it.unless_none(|it| it.parse_value(parse_duration))?),
    key!("seed", "N", "Decides the draw, the openings and built-in brains' choices [default: random]",
        tournament.seed = |it| it.number(0..=u64::MAX)?),
    TournamentKey { name: "seed_ratings", value: "NAME=RATING", set: seed_ratings,
        help: "Seed this brain by this rating, in place of the ladder's; may be repeated" },
    key!("open", BOOLEAN, "Let entrants upload their brains to it [default: false]",
        extras.open = |it| it.boolean()?),
    key!("deadline", "TIME", "When uploads become late, as in \"2030-03-01 17:00\"; all but a league start then",
        extras.deadline = |it| it.unless_none(|it| it.parse_value(crate::deadline::parse))?),
    key!("priority", "N", "Share of the workers, against other tournaments' [default: 1]",
        tournament.priority = |it| it.number(1..=MAX_PRIORITY)?),
    key!("level", "N", "Take only the slots that tournaments of a higher level leave idle [default: 0]",
        extras.level = |it| it.number(-MAX_LEVEL..=MAX_LEVEL)?),
    key!("openings", "OPENINGS", "A book, file=BOOK,order=random,plies=8,start=1, random:plies=4, genfens or swap2",
        openings = |it| it.unless_none(OpeningSource::read)?),
    key!("repeat", "N", "Games of a match that share an opening [default: 2; 1 if sides do not alternate]",
        extras.repeat = |it| it.unless_none(|it| it.number(1..=MAX_GAMES))?),
    key!("own_openings", BOOLEAN, "Give each match other openings than the rest of its table [default: false]",
        extras.own_openings = |it| it.boolean()?),
    key!("max_plies", "N", "Call a draw after this many plies [default: the game's own, if any]",
        tournament.conditions.max_plies = |it| it.unless_none(|it| it.number(1..=MAX_PLIES))?),
    key!("pace", "DURATION", "Wait after each move, off the clock, for spectators [default: 0ms]",
        tournament.conditions.pace = |it| it.parse_value(parse_duration)?),
    key!("wait", "DURATION", "Pause between the games of a slot [default: 0ms]",
        extras.wait = |it| it.parse_value(parse_duration)?),
    key!("freeze", BOOLEAN, "Suspend the brain that is not on move [default: false]",
        tournament.conditions.freeze = |it| it.boolean()?),
    key!("hold_cores", BOOLEAN, "Hold each program to its threads [default: true for a class or a league]",
        extras.hold_cores = |it| it.boolean()?),
    key!("lasting_folder", "SIZE", "Let each Gomocup brain keep this much in its INFO folder [default: none]",
        extras.lasting_folder = |it| it.unless_none(|it| it.parse_value(parse_size))?),
    key!("ponder", BOOLEAN, "Let UCI and XBoard engines think on the opponent's time [default: false]"),
    key!("keep_pv", BOOLEAN, "Store each move's principal variation [default: false]",
        extras.keep_pv = |it| it.boolean()?),
    key!("resign", "RULE", "End lost games by the brains' scores: moves=3,score=600[,two_sided=true]",
        tournament.conditions.resign = |it| it.unless_none(resign)?),
    key!("draw", "RULE", "End level games by the brains' scores: after=34,moves=8,score=20",
        tournament.conditions.draw = |it| it.unless_none(draw)?),
    key!("syzygy", "PATH", "End chess games by the tablebases in these folders, on each worker",
        tournament.conditions.syzygy = |it| it.unless_none(syzygy)?),
    key!("syzygy_rule", "RULE", "Narrow the use of tablebases: pieces=5,ignore_fifty=true,only=wins",
        extras.syzygy_rule = |it| it.unless_none(syzygy_rule)?.unwrap_or_default()),
    TournamentKey { name: "requirements", value: "FILE", set: |draft, it| draft.requirements.set(it),
        help: "A pip requirements file. Its packages are fetched here, and every Python brain gets them" },
    key!("python", "VERSIONS", "Also fetch the packages for these Pythons, as in 3.12,3.11-aarch64 [default: the workers']",
        requirements.pythons = |it| Some(it.clone())),
    key!("protocol", "PROTOCOL", "native, gomocup, uci, xboard, gtp, nboard or hub [default: the game's usual one]"),
    key!("options", "NAME=VALUE", "An engine option for every brain; may be repeated"),
    key!("threads", "N", "Cores that each brain uses [default: its Threads option, or 1]"),
    key!("restart", BOOLEAN, "Start a new process for each game [default: false]"),
    key!("line_ending", "lf|crlf", "How lines to the brains end [default: lf]"),
];

impl TournamentDraft {
    /// Applies one top-level setting of a file, a flag or a form.
    pub(crate) fn set(&mut self, setting: &Setting) -> Result<()> {
        if setting.key == "brain" {
            let brains = setting.items();
            self.brains.extend_from_slice(brains);
            return brains.iter().try_for_each(check_for_top_level_keys);
        }
        let Some(key) = KEYS.iter().find(|key| key.name == setting.key) else {
            return Err(unknown_key(setting));
        };
        self.places.insert(key.name, setting.place.clone());
        (key.set)(self, setting)
    }
}

fn unknown_key(setting: &Setting) -> anyhow::Error {
    let key = &setting.key;
    if Description::has_key(key) {
        return setting.error(format!("the key {key:?} belongs under a [[brain]]"));
    }
    if ["slots", "web", "detach", "data", "coordinator", "sandbox"].contains(&key.as_str()) {
        return setting.error(format!(
            "unknown key {key:?}; it is not the tournament's, so give it to `run` as --{key}"
        ));
    }
    let known: Vec<&str> = KEYS.iter().map(|key| key.name).chain(["brain"]).collect();
    if setting.is_table() && suggest::nearest(key, known.iter().copied()).is_none() {
        return setting.error(format!(
            "unknown key {key:?}; settings go at the top under no heading, and brains under [[brain]]"
        ));
    }
    setting.unknown_key(&known)
}

/// Refuses a top-level key inside a `[[brain]]`. In TOML, a key that is added at the end of the
/// file belongs to the last table.
fn check_for_top_level_keys(brain: &Setting) -> Result<()> {
    for setting in brain.entries().unwrap_or_default() {
        let key = &setting.key;
        if !Description::has_key(key) && KEYS.iter().any(|known| known.name == key) {
            return Err(setting.error(format!(
                "the key {key:?} is the whole tournament's; move it above the first [[brain]]"
            )));
        }
    }
    Ok(())
}

fn seed_ratings(draft: &mut TournamentDraft, setting: &Setting) -> Result<()> {
    for entry in setting.entries()? {
        let rating = entry.text()?.trim().parse::<f64>().ok();
        let Some(rating) = rating.filter(|rating| rating.is_finite()) else {
            return Err(entry.error(format!("{} needs a rating such as 1620", entry.key)));
        };
        draft.origin.seed_ratings.insert(entry.key, rating);
    }
    Ok(())
}

fn rank_by(setting: &Setting) -> Result<&'static str> {
    const WAYS: [&str; 2] = ["points", "score"];
    let word = setting.text()?.trim().to_lowercase();
    WAYS.into_iter().find(|way| *way == word).ok_or_else(|| {
        let hint = suggest::hint(&word, &WAYS);
        setting.error(format!("unknown rank_by {word:?}; {hint}"))
    })
}

fn startup(setting: &Setting) -> Result<std::time::Duration> {
    let allowance = setting.parse_value(parse_duration)?;
    match allowance.as_millis() {
        0 => Err(setting.error("startup must allow at least 1ms")),
        _ => Ok(allowance),
    }
}

fn resign(setting: &Setting) -> Result<ResignRule> {
    let [moves, score, two_sided] = setting.fields(["moves", "score", "two_sided"])?;
    let (Some(moves), Some(score)) = (moves, score) else {
        return Err(setting.error("resign needs moves and score, as in moves = 3, score = 600"));
    };
    Ok(ResignRule {
        moves: moves.number(1..=MAX_PLIES)?,
        score: score.number(1..=MAX_SCORE)?,
        two_sided: two_sided.map_or(Ok(false), |it| it.boolean())?,
    })
}

fn draw(setting: &Setting) -> Result<DrawRule> {
    let [after, moves, score] = setting.fields(["after", "moves", "score"])?;
    let (Some(moves), Some(score)) = (moves, score) else {
        return Err(setting.error("draw needs moves and score, as in moves = 8, score = 20"));
    };
    Ok(DrawRule {
        after: after.map_or(Ok(0), |it| it.number(0..=MAX_PLIES))?,
        moves: moves.number(1..=MAX_PLIES)?,
        score: score.number(0..=MAX_SCORE)?,
    })
}

fn syzygy_rule(setting: &Setting) -> Result<SyzygyRule> {
    let [pieces, ignore_fifty, only] = setting.fields(["pieces", "ignore_fifty", "only"])?;
    let mut rule = SyzygyRule::default();
    rule.pieces = pieces.map(|it| it.number(3..=7)).transpose()?;
    rule.ignore_fifty = ignore_fifty.map_or(Ok(false), |it| it.boolean())?;
    if let Some(only) = only {
        match only.text()?.trim() {
            "wins" => rule.skip_draws = true,
            "draws" => rule.skip_wins = true,
            other => return Err(only.error(format!("only takes wins or draws, not {other:?}"))),
        }
    }
    Ok(rule)
}

/// Makes each folder absolute, since workers have a different current folder.
fn syzygy(setting: &Setting) -> Result<String> {
    setting.script()?;
    let folders = setting.text()?.split(':').filter(|it| !it.is_empty());
    let absolute = |folder: &str| setting.place.resolve(folder).display().to_string();
    Ok(Vec::from_iter(folders.map(absolute)).join(":"))
}
