-- Annulled games of stages that `replace --from-start` has drawn again. Each counts again if a new
-- draw has the same game.
CREATE TABLE set_aside_games (
    game INTEGER PRIMARY KEY,
    tournament INTEGER NOT NULL,
    -- The entrants by seat, as a JSON list.
    brains TEXT NOT NULL,
    -- The number of its opening, or of a referee's seed.
    opening INTEGER NOT NULL
) STRICT;
CREATE INDEX set_aside_games_by_seating ON set_aside_games (tournament, brains, opening);

-- Students' brains are stored under these names. A row outlasts its tournaments, as the ladder does.
CREATE TABLE pseudonyms (
    name TEXT PRIMARY KEY,
    real_name TEXT NOT NULL UNIQUE
) STRICT;

-- Which wheels its python3 can use, as in 3.11-x86_64.
ALTER TABLE workers ADD COLUMN python TEXT;

-- A league's matches that are under way. Each is a table of stage 1 in `draws`. The other league
-- tables hold the sums of the rest, which are closed.
CREATE TABLE league_open_matches (
    tournament INTEGER NOT NULL,
    table_number INTEGER NOT NULL,
    PRIMARY KEY (tournament, table_number)
) STRICT, WITHOUT ROWID;

-- Each version is a row of `entrants`, and the last one of a name is its current version.
CREATE TABLE league_versions (
    tournament INTEGER NOT NULL,
    number INTEGER NOT NULL,
    -- Of a retired version. The tournament's extras have those of the current ones.
    anchor REAL,
    -- Core's league::Record as JSON.
    record TEXT NOT NULL,
    PRIMARY KEY (tournament, number)
) STRICT, WITHOUT ROWID;

-- Two versions' games, from the side of the one with the lower number.
CREATE TABLE league_pairs (
    tournament INTEGER NOT NULL,
    low INTEGER NOT NULL,
    high INTEGER NOT NULL,
    -- The sums of core's league::Pair.
    g INTEGER NOT NULL,
    h INTEGER NOT NULL,
    gg INTEGER NOT NULL,
    gh INTEGER NOT NULL,
    hh INTEGER NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (tournament, low, high)
) STRICT, WITHOUT ROWID;
CREATE INDEX league_pairs_by_high ON league_pairs (tournament, high);

-- The last fit. `numbers` has four little-endian doubles for each version: its Elo, its error, its
-- error in the field, and its games. The first three are NaN if it has no rating.
CREATE TABLE league_ratings (
    tournament INTEGER PRIMARY KEY,
    numbers BLOB NOT NULL
) STRICT;

CREATE TABLE league_history (
    tournament INTEGER NOT NULL,
    number INTEGER NOT NULL,
    games INTEGER NOT NULL,
    at_ms INTEGER NOT NULL,
    elo REAL NOT NULL,
    error REAL NOT NULL,
    PRIMARY KEY (tournament, number, games)
) STRICT, WITHOUT ROWID;

-- For a member of a team: the team's token, as which the member acts.
ALTER TABLE tokens ADD COLUMN team INTEGER;
-- What the course site calls the student, as a JSON list of headings and values.
ALTER TABLE tokens ADD COLUMN ids TEXT NOT NULL DEFAULT '[]';

-- The open tournament that it was uploaded for, and whether it has become a brain there.
ALTER TABLE entries ADD COLUMN tournament INTEGER;
ALTER TABLE entries ADD COLUMN entered INTEGER NOT NULL DEFAULT 0;
-- It changes with the tournament's deadline and the entrant's extension.
ALTER TABLE entries ADD COLUMN late INTEGER NOT NULL DEFAULT 0;
-- The files as they were sent, as a JSON list. Empty if they are the brain's.
ALTER TABLE entries ADD COLUMN originals TEXT NOT NULL DEFAULT '[]';
-- The member of a team who sent it.
ALTER TABLE entries ADD COLUMN sender TEXT;
CREATE INDEX entries_by_tournament ON entries (tournament, token);

-- For each open tournament too: the latest upload that plays there, or that still can.
DROP VIEW current_entries;
CREATE VIEW current_entries AS
    SELECT max(id) AS id FROM entries
    WHERE state = 'passed' AND (tournament IS NULL OR entered
        OR NOT late AND folder NOT NULL AND tournament IN (
            SELECT id FROM tournaments WHERE state IN ('running', 'paused')
                AND (extras ->> '$.uploads.are_awaited' OR definition ->> '$.format' LIKE 'league%')))
    GROUP BY token, game, tournament;

-- Entrants' own deadlines.
CREATE TABLE extensions (
    tournament INTEGER NOT NULL,
    token INTEGER NOT NULL,
    until_ms INTEGER NOT NULL,
    PRIMARY KEY (tournament, token)
) STRICT;

-- Each seat's CPU time and peak memory. A game has a row only if one of its brains was measured.
CREATE TABLE game_usage (
    game INTEGER PRIMARY KEY,
    -- Its format is in packing.rs.
    usage BLOB NOT NULL
) STRICT;
