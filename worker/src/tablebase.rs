//! Syzygy tablebases, read from this machine's disk.

use std::sync::Arc;

use matchfarm_core::game::{Position, Winner};
use matchfarm_core::games::chess::ChessPosition;
use matchfarm_core::games::downcast_position;
use matchfarm_core::referee::Tablebase;
use shakmaty::{Chess, Position as _};
use shakmaty_syzygy::{AmbiguousWdl, SyzygyError, Wdl};

struct Syzygy(shakmaty_syzygy::Tablebase<Chess>);

/// Finds the tables in folders separated by `:`. Each file is read only when a game needs it.
pub fn open(paths: &str) -> Result<Arc<dyn Tablebase>, String> {
    let mut tables = shakmaty_syzygy::Tablebase::new();
    let mut found = 0;
    for folder in paths.split(':').filter(|folder| !folder.is_empty()) {
        found += tables
            .add_directory(folder)
            .map_err(|error| format!("cannot read the Syzygy folder {folder:?}: {error}"))?;
    }
    if found == 0 {
        return Err(format!("there are no Syzygy tables (*.rtbw) in {paths:?}"));
    }
    Ok(Arc::new(Syzygy(tables)))
}

impl Syzygy {
    /// The result under the fifty-move rule, if the tables leave no doubt of it.
    fn winner(&self, board: &Chess) -> Result<Option<Winner>, SyzygyError> {
        let mover_wins = match self.0.probe_wdl_after_zeroing(board)? {
            Wdl::Win => true,
            Wdl::Loss => false,
            Wdl::Draw | Wdl::CursedWin | Wdl::BlessedLoss => return Ok(Some(Winner::Draw)),
        };
        // Once the fifty moves are running, only a distance table can tell if enough are left.
        if board.halfmoves() > 0 {
            match self.0.probe_wdl(board)? {
                AmbiguousWdl::Win | AmbiguousWdl::Loss => {}
                AmbiguousWdl::MaybeWin | AmbiguousWdl::MaybeLoss => return Ok(None),
                _ => return Ok(Some(Winner::Draw)),
            }
        }
        Ok(Some(match mover_wins == board.turn().is_white() {
            true => Winner::First,
            false => Winner::Second,
        }))
    }
}

impl Tablebase for Syzygy {
    fn probe(&self, position: &dyn Position) -> Result<Option<Winner>, String> {
        let Some(chess) = downcast_position::<ChessPosition>(position) else {
            return Ok(None);
        };
        match self.winner(chess.shakmaty()) {
            Ok(winner) => Ok(winner),
            Err(error @ SyzygyError::ProbeFailed { .. }) => {
                Err(format!("a Syzygy table is damaged: {error}"))
            }
            Err(_) => Ok(None),
        }
    }
}
