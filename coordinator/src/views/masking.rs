//! Removing real names from what brains said in games with pseudonyms, and from the audit trail.

use matchfarm_core::pseudonyms::NameMask;
use matchfarm_core::referee::played::Reason;
use matchfarm_proto::v1;

use crate::error::Result;
use crate::store::{Store, TournamentHeader, TournamentId};

/// Masks games. It keeps the last tournament's mask, which takes a while to make for a large class.
#[derive(Default)]
pub(crate) struct Masker(Option<(TournamentId, NameMask)>);

impl Masker {
    /// Masks all that a record holds, and what each seat was told of the others. It does so for
    /// admins too, who hand out records and feedback.
    pub(crate) fn apply(&mut self, store: &Store, game: &mut v1::StoredGame) -> Result<()> {
        let has_text =
            |it: &&mut v1::PlayedGame| it.referee_game.is_some() || !it.incidents.is_empty();
        let played = game.played.as_mut().filter(has_text);
        let Some(played) = played.filter(|_| game.has_pseudonyms) else {
            return Ok(());
        };
        let id = game.tournament_id;
        let known = match self.0.take().filter(|(known, _)| *known == id) {
            Some(known) => known,
            None => (id, store.name_mask(id)?),
        };
        let (_, mask) = self.0.insert(known);
        mask_record(mask, played);
        for incident in &mut played.incidents {
            (incident.public_message.iter_mut()).for_each(|it| mask.apply(it));
            // Redaction replaces the other messages.
            if matches!(incident.reason(), Some(Reason::Time | Reason::Memory)) {
                mask.apply(&mut incident.message);
            }
        }
        if played.referee_game.is_some() {
            let last_lines = played.incidents.iter_mut().map(|it| &mut it.dialogue);
            (last_lines.chain(&mut played.dialogues)).for_each(|it| mask_sent_lines(mask, it));
        }
        Ok(())
    }
}

/// Leaves the brain's own lines, whose mark is `<`, as they are.
fn mask_sent_lines(mask: &NameMask, dialogue: &mut String) {
    let masked = |line: &str| {
        let mut line = line.to_owned();
        if line.matches(['<', '>']).next() != Some("<") {
            mask.apply(&mut line);
        }
        line
    };
    *dialogue = dialogue.split_inclusive('\n').map(masked).collect();
}

/// Masks a referee game's answers and frames.
pub(crate) fn mask_record(mask: &NameMask, played: &mut v1::PlayedGame) {
    let Some(game) = &mut played.referee_game else {
        return;
    };
    let answers = game.answers.iter_mut().flat_map(|it| &mut it.lines);
    answers.for_each(|line| mask.apply(line));
    for frame in &mut game.frames {
        frame.lines.iter_mut().for_each(|line| mask.apply(line));
        (frame.picture.iter_mut()).for_each(|it| mask.apply_between_tags(it));
    }
}

/// The tournament's mask, if it has pseudonyms.
fn mask_of(store: &Store, header: &TournamentHeader) -> Result<Option<NameMask>> {
    let has_any = header.extras.pseudonyms || !store.real_names(header.id)?.is_empty();
    has_any.then(|| store.name_mask(header.id)).transpose()
}

/// Replaces each email address, which names its owner however short it is.
fn without_addresses(note: &str) -> String {
    let is_apart = |c: char| c.is_whitespace() || ",;()<>\"".contains(c);
    let masked = |piece: &str| {
        let word = piece.trim_end_matches(is_apart);
        match word.trim_matches('@').contains('@') {
            true => piece.replace(word, "[name]"),
            false => piece.to_owned(),
        }
    };
    note.split_inclusive(is_apart).map(masked).collect()
}

/// The audit trail, with each note as anyone may read it.
pub(crate) fn corrections(store: &Store, tournament: &str) -> Result<Vec<v1::Correction>> {
    let header = store.find_tournament(tournament)?;
    let mut corrections = store.corrections(header.id)?;
    if let Some(mask) = mask_of(store, &header)? {
        for correction in &mut corrections {
            correction.public_note = correction.note.as_deref().map(without_addresses);
            (correction.public_note.iter_mut()).for_each(|it| mask.apply(it));
        }
    }
    Ok(corrections)
}
