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
