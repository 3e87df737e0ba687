//! `export`: a tournament's games as records that other programs read.

use matchfarm_core::records::Archived;
use matchfarm_proto::v1::StoredGame;
use serde_json::Value;

/// A game as one of the JSON lines. It fails only for a message that is not a whole game.
pub fn json_line(stored: &StoredGame) -> anyhow::Result<Value> {
    Ok(Archived::try_from(stored.clone())?.to_json())
}
