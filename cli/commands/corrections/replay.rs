//! Saying what a replacement has played again.

use matchfarm_client::output::{self, count, safe_line};
use matchfarm_core::input::list::named;
use matchfarm_proto::required;
use matchfarm_proto::v1::{CorrectTournamentResponse, Replay};
use serde_json::{Value, json};

use crate::Global;

pub fn sentences(plan: &Replay) -> Vec<String> {
    let mut lines = vec![format!(
        "The new program plays from stage {}: {} annulled, and {} kept.",
        plan.from_stage,
        count(plan.annulled, "game"),
        plan.kept
    )];
    if !plan.redrawn.is_empty() {
        lines.push(format!(
            "To be drawn again: {}. Set aside: {} of other brains there. Each counts again if the \
             new draw repeats it, and the rest of the new draw is played.",
            named("table", &plan.redrawn),
            count(plan.set_aside, "game")
        ));
    }
    if !plan.withdrawn.is_empty() {
        let brains = named("brain", &plan.withdrawn);
        lines.push(format!(
            "The withdrawal of {brains} will apply from the first stage."
        ));
    }
    lines.iter().map(|it| safe_line(it).into_owned()).collect()
}

pub fn document(plan: &Replay) -> Value {
    json!({
        "from_stage": plan.from_stage,
        "kept": plan.kept,
        "annulled": plan.annulled,
        "set_aside": plan.set_aside,
        "redrawn": plan.redrawn,
        "withdrawn": plan.withdrawn,
    })
}

/// `warnings` are those about the new program.
pub fn print_dry_run(
    global: &Global,
    outlook: CorrectTournamentResponse,
    mut warnings: Vec<String>,
) -> anyhow::Result<()> {
    let plan = required(outlook.replay, "replay")?;
    warnings.extend(outlook.warnings);
    if global.json {
        output::print_json(&json!({ "replay": document(&plan), "warnings": warnings }))?;
    } else {
        sentences(&plan).iter().try_for_each(output::print_line)?;
    }
    warnings.iter().for_each(output::warn);
    output::note("Nothing was changed.");
    Ok(())
}
