//! Writes the logged dialogues of a tournament, a file for each game and side.

use std::fs;
use std::path::Path;

use anyhow::Context;
use matchfarm_proto::Client;
use matchfarm_proto::v1::ListGamesRequest;

use crate::exit::bad_input;
use crate::output::{self, count, safe_text};

/// Characters of a brain's name in a file's name. At four bytes each they still fit.
const NAME_LENGTH: usize = 48;

/// Makes sure that files can be written there, before any game is played for nothing.
pub fn make_folder(folder: &Path) -> anyhow::Result<()> {
    let probe = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    let folder = folder.display();
    probe
        .map(drop)
        .map_err(|error| bad_input(format!("cannot write dialogues to {folder}: {error}")))
}

pub async fn write(client: &Client, tournament: u64, folder: &Path) -> anyhow::Result<()> {
    let request = ListGamesRequest {
        tournament: tournament.to_string(),
        dialogues: true,
        ..ListGamesRequest::default()
    };
    let mut batches = client.results().list_games(request).await?.into_inner();
    let (mut games, mut files) = (0, 0);
    while let Some(batch) = batches.message().await? {
        for game in batch.games {
            games += 1;
            let dialogues = game.played.iter().flat_map(|played| &played.dialogues);
            let sides = [("first", &game.first), ("second", &game.second)];
            for ((side, brain), dialogue) in sides.into_iter().zip(dialogues) {
                let path = folder.join(file_name(game.id, side, brain));
                fs::write(&path, safe_text(dialogue).as_bytes())
                    .with_context(|| format!("cannot write {}", path.display()))?;
                files += 1;
            }
        }
    }
    if files > 0 {
        let files = count(files, "dialogue");
        output::note(format_args!("Wrote {files} to {}.", folder.display()));
    } else if games > 0 {
        output::warn(
            "no dialogues to write: only a run with --log-dialogue keeps them, and only admins may read them",
        );
    }
    Ok(())
}

fn file_name(game: u64, side: &str, brain: &str) -> String {
    let plain = |c: char| {
        if c.is_alphanumeric() || c == '-' {
            c
        } else {
            '_'
        }
    };
    let brain: String = brain.chars().take(NAME_LENGTH).map(plain).collect();
    format!("game-{game:04}-{side}-{brain}.log")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brains_name_cannot_lead_out_of_the_folder_or_overflow_a_file_name() {
        assert_eq!(
            file_name(7, "first", "../bót 1"),
            "game-0007-first-___bót_1.log"
        );
        assert!(file_name(u64::MAX, "second", &"𝒜".repeat(200)).len() <= 255);
    }
}
