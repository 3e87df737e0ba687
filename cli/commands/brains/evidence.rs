//! A failed program's dialogue and standard error, as `check`, `play` and `rules` show them.

use matchfarm_client::output::{safe_line, safe_text};
use matchfarm_proto::{StepStatus, v1};
use matchfarm_worker::check::Step;

/// The most lines shown of each log.
const SHOWN_LINES: usize = 20;

/// The end of each log under its title. An empty log is left out.
pub fn lines(dialogue: &str, stderr: &str) -> Vec<String> {
    let mut shown = Vec::new();
    for (title, log) in [("dialogue", dialogue), ("standard error", stderr)] {
        let lines: Vec<&str> = log.lines().collect();
        let hidden = lines.len().saturating_sub(SHOWN_LINES);
        shown.push(match (lines.len(), hidden) {
            (0, _) => continue,
            (_, 0) => format!("{title}:"),
            _ => format!("{title}, last {SHOWN_LINES} lines:"),
        });
        let indented = |line: &&str| format!("  {}", safe_text(line));
        shown.extend(lines[hidden..].iter().map(indented));
    }
    shown
}

pub fn step_text(step: &Step) -> String {
    step_message_text(&step.clone().into())
}

pub fn step_message_text(step: &v1::CheckStep) -> String {
    let mark = match step.status() {
        Some(StepStatus::Passed) => "ok",
        Some(StepStatus::Warning) => "warning",
        Some(StepStatus::Failed) => "FAILED",
        Some(StepStatus::Skipped) | None => "skipped",
    };
    let (name, detail) = (safe_line(&step.name), safe_line(&step.detail));
    let mut shown = vec![format!("{mark:<8} {name:<12} {detail}")];
    shown.extend(lines(&step.dialogue, &step.stderr));
    shown.extend((step.cure.iter()).map(|cure| format!("to fix: {}", safe_line(cure))));
    shown.join("\n         ")
}
