//! Maps a stored tournament to the keys of a tournament file. A key that is not set is null.

use matchfarm_core::brains::brain::{Brain, ShippedFile, Source};
use matchfarm_core::coursework::{Packages, is_wheel};
use matchfarm_core::extras::{BrainExtras, Extras, SyzygyRule};
use matchfarm_core::input::units::duration_text;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::formats;
use matchfarm_core::tournament::{Openings, Tournament};
use matchfarm_proto::v1::Origin;
use serde_json::{Map, Value, json};

pub(super) type Keys = Map<String, Value>;

/// The entries of a `json!` object, in the order written.
pub(super) fn keys(object: Value) -> Keys {
    match object {
        Value::Object(keys) => keys,
        _ => Keys::new(),
    }
}

/// A size in the largest unit that divides it. Sizes in messages are rounded, but this one is read
/// back.
fn exact_size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter();
    let mut fitting = units.filter(|&(shift, _)| bytes.trailing_zeros() >= shift);
    let (shift, unit) = fitting.next().unwrap_or((0, "B"));
    format!("{}{unit}", bytes >> shift)
}

fn syzygy_rule(rule: SyzygyRule) -> Option<Keys> {
    let only = (rule.skip_draws.then_some("wins")).or(rule.skip_wins.then_some("draws"));
    let mut set = keys(json!({
        "pieces": rule.pieces,
        "ignore_fifty": rule.ignore_fifty.then_some(true),
        "only": only,
    }));
    set.retain(|_, value| !value.is_null());
    (!set.is_empty()).then_some(set)
}

/// `book` is the value of `openings` if those come from a book.
pub(super) fn of_tournament(tournament: &Tournament, extras: &Extras, book: Keys) -> Keys {
    let conditions = &tournament.conditions;
    let openings = match tournament.openings {
        Openings::None => json!(conditions.swap2.then_some("swap2")),
        Openings::Random { plies } => json!(format!("random:plies={plies}")),
        Openings::Book { .. } => book.into(),
    };
    let seats = games::parse(&conditions.game).map_or(2, |game| game.seats());
    let parameters = Vec::from_iter(extras.parameters.iter().map(|it| it.line()));
    let packages = extras.coursework.packages.as_ref();
    let deadline = extras
        .deadline
        .and_then(|it| jiff::Timestamp::from_millisecond(it).ok());
    let may_grow = formats::is_league(&tournament.format);
    let (format, alternate) = (&tournament.format, tournament.alternate);
    keys(json!({
        "name": tournament.name,
        "game": conditions.game,
        "format": format,
        "games": formats::games_in_force_at(format, tournament.games, alternate, seats),
        "alternate": alternate,
        "time": conditions.time,
        "margin": duration_text(conditions.margin),
        "startup": duration_text(conditions.startup),
        "memory": conditions.memory.map(exact_size),
        "rated": tournament.rated,
        "ladder": tournament.ladder,
        "pseudonyms": extras.pseudonyms.then_some(true),
        "dial_in": extras.dial_in,
        "dial_in_wait": extras.dial_in_wait.map(duration_text),
        "seed": tournament.seed,
        "priority": tournament.priority,
        "openings": openings,
        "max_plies": conditions.max_plies,
        "pace": duration_text(conditions.pace),
        "freeze": conditions.freeze,
        "resign": conditions.resign,
        "draw": conditions.draw,
        "syzygy": conditions.syzygy,
        "syzygy_rule": syzygy_rule(extras.syzygy_rule),
        "repeat": extras.repeat,
        "own_openings": extras.own_openings.then_some(true),
        "wait": (!extras.wait.is_zero()).then(|| duration_text(extras.wait)),
        "level": (extras.level != 0).then_some(extras.level),
        "parameters": (!parameters.is_empty()).then_some(parameters),
        "module": extras.coursework.for_entrants().map(|it| &it.module),
        "requirements": packages.map(Packages::pins),
        "python": packages.map(Packages::pythons),
        "scale_nps": extras.scale_nps,
        "hold_cores": (extras.hold_cores || may_grow).then_some(extras.hold_cores),
        "lasting_folder": extras.lasting_folder.map(exact_size),
        "keep_pv": extras.keep_pv.then_some(true),
        "open": extras.open.then_some(true),
        "deadline": deadline.map(|it| it.to_string()),
        "protocol": extras.uploads.protocol,
    }))
}

/// The keys with which the book was read, such as its order.
pub(super) fn of_book(origin: &Origin) -> impl Iterator<Item = (String, Value)> {
    let settings = origin.book_settings.iter();
    settings.map(|it| (it.name.clone(), typed(&it.value)))
}

/// The text as a number or a boolean, if that would be written back exactly the same.
pub(super) fn typed(text: &str) -> Value {
    let number = text.parse::<i64>().ok().map(Value::from);
    let value = number.or_else(|| text.parse::<bool>().ok().map(Value::from));
    let exact = value.filter(|value| value.to_string().as_str() == text);
    exact.unwrap_or_else(|| text.into())
}

/// A brain's files, without the course's packages, for which `requirements` stands.
pub(super) fn own_files(brain: &Brain) -> impl Iterator<Item = &ShippedFile> {
    brain.files().iter().filter(|file| !is_wheel(&file.path))
}

/// A brain's keys, without its files. Values that were redacted for a non-admin are null.
pub(super) fn of_brain(brain: &Brain, extras: &BrainExtras) -> Keys {
    let (mut builtin, mut program, mut broken) = (None, None, None);
    let remote = brain.remote();
    match &brain.source {
        Source::Builtin(spec) => builtin = Some(spec),
        Source::Program(source) => program = Some(source),
        Source::Broken(cause) => broken = Some(cause),
        Source::Remote(_) => {}
    }
    let options = brain.options.iter();
    let options: Keys = options
        .map(|(name, value)| (name.clone(), json!(value)))
        .collect();
    keys(json!({
        "name": brain.name,
        "builtin": builtin,
        "address": remote.map(|it| &it.address).filter(|it| !it.is_empty()),
        "capacity": remote.map(|it| it.capacity),
        "reconnect": remote.map(|it| it.reconnect),
        "broken": broken,
        "command": program.map(|it| &it.command).filter(|it| !it.is_empty()),
        "build": program.and_then(|it| it.build.as_ref()),
        "env": program.map(|it| it.env.clone()).unwrap_or_default(),
        "untrusted": program.is_some_and(|it| it.untrusted),
        "protocol": (program.is_some() || remote.is_some()).then_some(brain.protocol),
        "line_ending": brain.line_ending,
        "options": options,
        "time": brain.time,
        "bench": extras.bench,
        "ponder": extras.ponder,
        "white_pov": extras.white_pov,
        "init": extras.init,
        "pass": extras.pass,
        "anchor": extras.anchor,
        "threads": brain.threads,
        "requires": brain.requires,
        "restart": brain.restart,
    }))
}

/// Whether a brain's key has a value other than its default.
pub(super) fn is_set(key: &str, value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(is_on) => *is_on != (key == "reconnect"),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        Value::Number(number) => number.as_u64() != Some(1) || key == "bench",
        Value::String(_) => true,
    }
}
