//! Waiting for a brain that dials in.

use matchfarm_core::brains::brain::{Brain, Remote, Source};
use matchfarm_core::brains::dial_in;
use matchfarm_proto::{Feature, TournamentState};
use tokio::sync::mpsc;

use super::farm::Farm;
use crate::dispatch::state::dial_ins::{Session, Stage};

#[test]
fn an_entrant_whose_check_never_passes_holds_up_its_tournament_only_so_long() {
    let mut farm = Farm::with_workers(&[Feature::names()]);
    let address = dial_in::address(7, "tictactoe");
    let remote = Remote::dialled_in(&address, "first");
    let id = farm.create(Brain::new("ann", Source::Remote(remote)), 2, 1);
    let (signals, _connected) = mpsc::unbounded_channel();
    let session = Session {
        token: 7,
        entry: 1,
        stage: Stage::Checking,
        signals,
    };
    farm.dispatcher.dial_in(&address, session);
    farm.pass(590);
    assert_eq!(farm.header(id).games_played, 0);
    farm.pass(30);
    assert_eq!(farm.header(id).state, TournamentState::Finished);
}
