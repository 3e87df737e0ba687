//! Converting the settings that came after version 0.1.0.

use std::time::Duration;

use matchfarm_core::extras::{BrainExtras, Extras};
use matchfarm_core::tournament::Tournament;

use super::ConvertError;
use crate::v1;

impl From<&Extras> for v1::Extras {
    fn from(extras: &Extras) -> Self {
        let brains = extras.brains.iter();
        Self {
            level: extras.level,
            parameters: extras.parameters.iter().map(Into::into).collect(),
            scale_nps: extras.scale_nps,
            keep_pv: extras.keep_pv,
            open: extras.open,
            deadline_ms: extras.deadline,
            upload_protocol: extras.uploads.protocol.map(|it| it.to_string()),
            hold_cores: extras.hold_cores,
            lasting_folder_bytes: extras.lasting_folder,
            coursework: (!extras.coursework.is_empty()).then(|| (&extras.coursework).into()),
            pseudonyms: extras.pseudonyms,
            dial_in: extras.dial_in,
            dial_in_wait_us: extras.dial_in_wait.map(super::micros),
            repeat: extras.repeat,
            own_openings: extras.own_openings,
            wait_us: extras.wait.as_micros().try_into().unwrap_or(u64::MAX),
            syzygy_rule: Some(v1::SyzygyRule {
                pieces: extras.syzygy_rule.pieces,
                ignore_fifty: extras.syzygy_rule.ignore_fifty,
                skip_wins: extras.syzygy_rule.skip_wins,
                skip_draws: extras.syzygy_rule.skip_draws,
            }),
            brains: brains.map(|(name, it)| (name.clone(), it.into())).collect(),
        }
    }
}

impl TryFrom<v1::Extras> for Extras {
    type Error = ConvertError;

    fn try_from(message: v1::Extras) -> Result<Self, ConvertError> {
        let mut extras = Self::default();
        extras.level = message.level;
        extras.parameters = message.parameters.into_iter().map(Into::into).collect();
        extras.scale_nps = message.scale_nps;
        extras.keep_pv = message.keep_pv;
        (extras.open, extras.deadline) = (message.open, message.deadline_ms);
        let protocol = message
            .upload_protocol
            .map(|it| super::word(&it, "protocol"));
        extras.uploads.protocol = protocol.transpose()?;
        extras.hold_cores = message.hold_cores;
        extras.lasting_folder = message.lasting_folder_bytes;
        extras.coursework = message.coursework.unwrap_or_default().try_into()?;
        extras.pseudonyms = message.pseudonyms;
        extras.dial_in = message.dial_in;
        extras.dial_in_wait = message.dial_in_wait_us.map(Duration::from_micros);
        extras.repeat = message.repeat;
        extras.own_openings = message.own_openings;
        extras.wait = Duration::from_micros(message.wait_us);
        let rule = message.syzygy_rule.unwrap_or_default();
        extras.syzygy_rule.pieces = rule.pieces;
        extras.syzygy_rule.ignore_fifty = rule.ignore_fifty;
        extras.syzygy_rule.skip_wins = rule.skip_wins;
        extras.syzygy_rule.skip_draws = rule.skip_draws;
        for (name, brain) in message.brains {
            extras.set_brain(&name, brain.into());
        }
        Ok(extras)
    }
}

impl From<&BrainExtras> for v1::BrainExtras {
    fn from(extras: &BrainExtras) -> Self {
        Self {
            bench: extras.bench,
            commit: extras.commit.as_ref().map(Into::into),
            ponder: extras.ponder,
            white_pov: extras.white_pov,
            init: extras.init.clone(),
            pass: extras.pass,
            anchor: extras.anchor,
        }
    }
}

impl From<v1::BrainExtras> for BrainExtras {
    fn from(message: v1::BrainExtras) -> Self {
        let mut extras = Self::default();
        extras.bench = message.bench;
        extras.commit = message.commit.map(Into::into);
        extras.ponder = message.ponder;
        extras.white_pov = message.white_pov;
        extras.init = message.init;
        extras.pass = message.pass;
        extras.anchor = message.anchor;
        extras
    }
}

impl v1::Tournament {
    #[doc(hidden)]
    pub fn with_extras(tournament: &Tournament, extras: &Extras) -> Self {
        Self {
            extras: (!extras.is_empty()).then(|| extras.into()),
            ..tournament.into()
        }
    }

    #[doc(hidden)]
    pub fn into_parts(mut self) -> Result<(Tournament, Extras), ConvertError> {
        let extras = self.extras.take().unwrap_or_default().try_into()?;
        Ok((self.try_into()?, extras))
    }
}
