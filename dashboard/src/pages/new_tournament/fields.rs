//! Declares the fields of the form for a new tournament.

use matchfarm_core::brains::brain::ProtocolKind;
use matchfarm_core::rules::games::zrf;
use strum::VariantNames;

/// One field. Its `key` is the same as in a tournament file.
pub(crate) struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub control: Control,
    pub hint: &'static str,
}

pub(crate) enum Control {
    /// A text input that starts with this value.
    Prefilled(&'static str),
    /// A text input that starts empty. This placeholder says what leaving it empty means.
    Optional(&'static str),
    /// A text area with one value on each line.
    Lines,
    /// A drop-down list: the label of the empty default, and then the other values.
    Choice(&'static str, &'static [&'static str]),
}

use Control::{Choice, Lines, Optional, Prefilled};

const fn field(
    key: &'static str,
    label: &'static str,
    control: Control,
    hint: &'static str,
) -> Field {
    Field {
        key,
        label,
        control,
        hint,
    }
}

pub(crate) const NAME: Field = field("name", "Name", Optional("the game's name"), "");

#[rustfmt::skip]
pub(crate) const PLAY: &[Field] = &[
    field("games", "Games in each match", Optional("2"), "For SPRT it is a cap, with none by default. SPSA plays 20000."),
    field("time", "Time", Optional("10s/move, or the referee's"), "Or 60+0.6, 40/300, nodes=5000, depth=6."),
    field("pace", "Pace", Prefilled("0ms"), "A wait after each move. 500ms suits spectators."),
    field("rank_by", "Rank by", Choice("automatic", &["points", "score"]), "Mean score suits poker and puzzles."),
    field("open", "Open to uploads", Choice("no", &["yes"]), "Entrants upload their brains to it."),
    field("deadline", "Deadline", Optional("none"), "As in 2030-03-01 17:00. All but a league start then."),
    field("time_zone", "Deadline's time zone", Optional("the coordinator's"), "As in Europe/Berlin or UTC."),
    field("pseudonyms", "Pseudonyms", Choice("no", &["yes"]), "Only admins see the students' real names."),
    field("dial_in", "Dialled-in brains", Choice("yes, except with a harness", &["yes", "no"]), "Entrants may play from their own machines, with no sandbox or limits."),
    field("dial_in_wait", "Wait for them", Optional("5m"), "Then an absent brain forfeits. A league never waits."),
];

#[rustfmt::skip]
pub(crate) const ADVANCED: &[Field] = &[
    field("alternate", "Swap sides", Choice("yes", &["no"]), "After each game."),
    field("repeat", "Games for each opening", Optional("2, or 1 if sides stay"), "1 gives every game a new opening."),
    field("wait", "Wait", Optional("0ms"), "A pause between the games of a slot."),
    field("rated", "Rated", Choice("yes, except for SPRT and SPSA", &["yes", "no"]), "Reads and updates the ladder."),
    field("ladder", "Ladder", Prefilled("default"), "Another name keeps these ratings apart."),
    field("seed", "Seed", Optional("random"), "Decides the draw and the openings."),
    field("priority", "Priority", Prefilled("1"), "Its share of the workers."),
    field("level", "Level", Optional("0"), "It gets only the slots that higher levels leave idle."),
    field("margin", "Margin", Prefilled("50ms"), "Grace before a loss on time."),
    field("scale_nps", "Scale to speed", Optional("not scaled"), "Nodes a second for which the clocks are meant."),
    field("startup", "Start-up", Prefilled("10s"), "For start and handshake, off the clock."),
    field("memory", "Memory", Optional("a share of the slot's"), "For each brain, as in 1GiB."),
    field("max_plies", "Most plies", Optional("the game's own limit"), "Then it is a draw."),
    field("resign", "Resign rule", Optional("none"), "As in moves=3,score=600."),
    field("draw", "Draw rule", Optional("none"), "As in after=34,moves=8,score=20."),
    field("freeze", "Freeze", Choice("no", &["yes"]), "Suspends the brain that is not on move."),
    field("hold_cores", "Hold cores", Choice("for a class or a league", &["yes", "no"]), "Keeps each program to its threads."),
    field("lasting_folder", "Lasting folder", Optional("none"), "What each Gomocup brain may keep between games, as in 20MB."),
    field("ponder", "Ponder", Choice("no", &["yes"]), "UCI and XBoard engines think on the opponent's time."),
    field("keep_pv", "Keep PVs", Choice("no", &["yes"]), "Stores each move's principal variation."),
    field("restart", "Restart", Choice("no", &["yes"]), "A new process for each game."),
    field("protocol", "Protocol", Choice("each brain's usual one", ProtocolKind::VARIANTS), "For every brain."),
    field("threads", "Threads", Optional("its Threads option, or 1"), "Cores that each brain uses."),
    field("line_ending", "Line ending", Choice("lf", &["crlf"]), "Of the lines sent to the brains."),
    field("options", "Engine options", Lines, "For every brain: NAME=VALUE, one a line."),
    field("requirements", "Python packages", Lines, "For every Python brain, as in numpy>=2, one a line."),
    field("python", "Other Pythons", Optional("only the connected workers'"), "The packages are fetched for these too, as in 3.12."),
    field("parameters", "Parameters to tune", Lines, "For SPSA: name, int, start, min, max, c_end, r_end, one a line."),
];

pub(crate) const RULES: &[Field] = &[field(
    "variant",
    "Variant",
    Optional("the file's own"),
    "Its number or title.",
)];

/// A file input that applies only while `field` has the value `choice`. The hidden fields
/// `NAME.file` and `NAME.ticket` remember the uploaded file between posts.
pub(crate) struct Attachment {
    pub name: &'static str,
    pub label: &'static str,
    pub field: &'static str,
    pub choice: &'static str,
}

pub(crate) const RULES_FILE: Attachment = Attachment {
    name: "rules",
    label: "Rules file",
    field: "game",
    choice: zrf::NAME,
};
pub(crate) const BOOK_FILE: Attachment = Attachment {
    name: "book",
    label: "Book",
    field: "openings",
    choice: "book",
};
const REFEREE_FILE: Attachment = Attachment {
    name: "referee",
    label: "Referee's file or archive",
    field: "game",
    choice: "referee",
};
const JAR_FILE: Attachment = Attachment {
    name: "jar",
    label: "Referee's jar",
    field: "game",
    choice: "codingame",
};
pub(crate) const ATTACHMENTS: [&Attachment; 4] =
    [&RULES_FILE, &REFEREE_FILE, &JAR_FILE, &BOOK_FILE];

/// A choice of game whose rules a referee program keeps.
pub(crate) struct RefereeChoice {
    pub name: &'static str,
    pub title: &'static str,
    pub file: Option<&'static Attachment>,
    pub fields: &'static [Field],
}

/// The choice that takes its spec from the field `game.stored.spec`.
pub(crate) const STORED_REFEREE: &str = "stored";

const fn seats(default: &'static str) -> Field {
    field("seats", "Seats", Optional(default), "From 1 to 16.")
}

const REFEREE_OPTIONS: Field = field(
    "options",
    "Referee's options",
    Lines,
    "NAME=VALUE, one a line.",
);

#[rustfmt::skip]
pub(crate) const REFEREE_GAMES: &[RefereeChoice] = &[
    RefereeChoice { name: REFEREE_FILE.choice, title: "A referee program…", file: Some(&REFEREE_FILE), fields: &[
        seats("the referee's least"), REFEREE_OPTIONS,
    ] },
    RefereeChoice { name: STORED_REFEREE, title: "A stored referee…", file: None, fields: &[
        seats("as before"), REFEREE_OPTIONS,
    ] },
    RefereeChoice { name: "openspiel", title: "OpenSpiel…", file: None, fields: &[
        field("game", "OpenSpiel's name", Optional(""), "As in kuhn_poker."),
        seats("the game's own"),
        field("options", "Parameters", Lines, "As in players=3, one a line."),
    ] },
    RefereeChoice { name: JAR_FILE.choice, title: "CodinGame…", file: Some(&JAR_FILE), fields: &[
        seats("2"), REFEREE_OPTIONS,
    ] },
];

pub(crate) const OPENINGS: [(&str, &str); 4] = [
    ("none", "None"),
    ("random", "Random moves"),
    ("book", "A book"),
    ("swap2", "Swap2 (gomoku)"),
];
pub(crate) const RANDOM_OPENINGS: &[Field] = &[field("plies", "Random plies", Optional("4"), "")];
#[rustfmt::skip]
pub(crate) const BOOK: &[Field; 3] = &[
    field("order", "Order of openings", Choice("sequential", &["random"]), ""),
    field("plies", "Plies of each opening", Optional("all"), ""),
    field("start", "First opening", Optional("1"), ""),
];

pub(crate) struct FormatChoice {
    pub name: &'static str,
    pub title: &'static str,
    pub options: &'static [Field],
}

#[rustfmt::skip]
pub(crate) const FORMATS: &[FormatChoice] = &[
    FormatChoice { name: "round-robin", title: "Round robin", options: &[] },
    FormatChoice { name: "gauntlet", title: "Gauntlet", options: &[
        field("heroes", "Heroes", Optional("1"), "The first brains, which play all the rest."),
    ] },
    FormatChoice { name: "groups", title: "Groups", options: &[
        field("size", "Group size", Optional("4"), ""),
        field("advance", "Advance", Optional("2"), "How many of each group go on."),
        field("start", "Groups at the start", Optional("by their size"), ""),
        field("seeding", "Seeding", Choice("pots", &["similar"]), "Top seeds apart, or together."),
    ] },
    FormatChoice { name: "swiss", title: "Swiss", options: &[
        field("rounds", "Rounds", Optional("enough for one winner"), ""),
    ] },
    FormatChoice { name: "knockout", title: "Knockout", options: &[] },
    FormatChoice { name: "sprt", title: "SPRT", options: &[
        field("elo0", "Elo of H0", Optional("0"), "The gain that counts as none."),
        field("elo1", "Elo of H1", Optional("5"), "The gain to look for."),
        field("alpha", "Alpha", Optional("0.05"), "The risk of a false gain."),
        field("beta", "Beta", Optional("0.05"), "The risk of a missed gain."),
        field("model", "Elo model", Choice("normalized", &["logistic"]), ""),
    ] },
    FormatChoice { name: "adaptive", title: "Adaptive", options: &[
        field("error", "Error", Optional("20"), "Play until each Elo is known this well."),
        field("max", "Most games", Optional("1000"), "For each brain."),
    ] },
    FormatChoice { name: "spsa", title: "SPSA tune of one brain", options: &[
        field("alpha", "Decay of the steps", Optional("0.602"), "List the parameters among the advanced settings."),
        field("gamma", "Decay of the perturbations", Optional("0.101"), ""),
        field("a_ratio", "A, as a share of the pairs", Optional("0.1"), ""),
    ] },
    FormatChoice { name: "league", title: "League, which never ends", options: &[
        field("error", "Error", Optional("30"), "A version rests once its Elo is known this well."),
        field("max", "Most games", Optional("1000"), "For each version."),
    ] },
];

pub(crate) const BUILTINS: [(&str, &str); 6] = [
    ("random", "Random"),
    ("greedy", "Greedy"),
    ("search:depth=2", "Search, 2 plies"),
    ("search:depth=4", "Search, 4 plies"),
    ("search", "Search, on the clock"),
    ("mcts", "Monte Carlo, on the clock"),
];

/// How a brain was added to the form.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum BrainKind {
    Upload,
    Address,
    Builtin,
    Entrants,
}

impl BrainKind {
    /// The fields for the settings of a brain of this kind.
    #[rustfmt::skip]
    pub(crate) fn fields(self) -> &'static [Field] {
        const OWN_NAME: Field = field("name", "Brain's name", Optional("automatic"), "");
        const ODDS: Field = field("time", "Time odds", Optional("the tournament's time"), "");
        const PROTOCOL: Field = field("protocol", "Brain's protocol", Choice("automatic", ProtocolKind::VARIANTS), "");
        const OPTIONS: Field = field("options", "Brain's options", Lines, "NAME=VALUE, one a line.");
        const PASS: Field = field("pass", "Pass mark", Optional("none"), "Makes it a baseline: students need this share of the points against it, as in 60%.");
        const ANCHOR: Field = field("anchor", "Anchor", Optional("none"), "The Elo at which a league pins it.");
        const UPLOAD: &[Field] = &[OWN_NAME, PROTOCOL, ODDS, PASS, ANCHOR, OPTIONS];
        const ADDRESS: &[Field] = &[
            field("address", "Host and ports", Optional(""), ""),
            OWN_NAME, PROTOCOL, ODDS, PASS, ANCHOR,
            field("capacity", "Capacity", Optional("1"), "Connections that it takes at once."),
            field("reconnect", "Reconnect", Choice("yes", &["no"]), ""),
            OPTIONS,
        ];
        const BUILTIN: &[Field] = &[field("builtin", "Spec", Optional(""), ""), OWN_NAME, ODDS, PASS, ANCHOR];
        const ENTRANTS: &[Field] = &[
            field("module", "Module", Optional("player"), "The name under which the harness finds the student's file."),
            ODDS, OPTIONS,
        ];
        match self {
            Self::Upload => UPLOAD,
            Self::Address => ADDRESS,
            Self::Builtin => BUILTIN,
            Self::Entrants => ENTRANTS,
        }
    }
}

#[cfg(test)]
mod tests {
    use matchfarm_core::tournament::formats::canonical;

    use super::*;

    #[test]
    fn every_format_is_offered_with_its_true_defaults() {
        let refusal = canonical("zzzzzzzz").unwrap_err().to_string();
        let offered: Vec<&str> = FORMATS.iter().map(|format| format.name).collect();
        assert!(refusal.ends_with(&offered.join(", ")), "{refusal}");
        for FormatChoice { name, options, .. } in FORMATS {
            for Field { key, control, .. } in *options {
                let with = |value: &str| canonical(&format!("{name}:{key}={value}")).unwrap();
                match control {
                    Optional(words) if words.contains(' ') => assert_ne!(with("2"), *name),
                    Optional(default) | Prefilled(default) => assert_eq!(with(default), *name),
                    Choice(default, others) => {
                        assert_eq!(with(default), *name);
                        assert!(others.iter().all(|other| with(other) != *name));
                    }
                    Lines => panic!("{key} is no single value"),
                }
            }
        }
    }
}
