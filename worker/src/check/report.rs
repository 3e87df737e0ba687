//! What a check found.

use matchfarm_core::brains::brain::ProtocolKind;
use matchfarm_proto::{StepStatus, v1};
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub brain: String,
    pub game: String,
    pub protocol: ProtocolKind,
    /// No step failed.
    pub passed: bool,
    pub steps: Vec<Step>,
    /// What the author should know, beyond the steps.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    /// The brain can play, but not as well as it might.
    Warning,
    Failed,
    Skipped,
}

#[derive(Debug, Clone, Serialize)]
pub struct Step {
    pub name: &'static str,
    pub status: Status,
    pub detail: String,
    /// What will probably help.
    pub cure: Option<String>,
    /// The last lines to and from a brain that failed.
    pub dialogue: String,
    pub stderr: String,
}

impl Step {
    pub(super) fn new(name: &'static str, status: Status, detail: impl Into<String>) -> Self {
        Self {
            name,
            status,
            detail: detail.into(),
            cure: None,
            dialogue: String::new(),
            stderr: String::new(),
        }
    }

    pub(super) fn with_advice(self, advice: impl Into<String>) -> Self {
        Self {
            cure: Some(advice.into()),
            ..self
        }
    }
}

impl From<Status> for StepStatus {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed => Self::Passed,
            Status::Warning => Self::Warning,
            Status::Failed => Self::Failed,
            Status::Skipped => Self::Skipped,
        }
    }
}

impl From<Step> for v1::CheckStep {
    fn from(step: Step) -> Self {
        Self {
            name: step.name.to_owned(),
            status: StepStatus::from(step.status).to_string(),
            detail: step.detail,
            cure: step.cure,
            dialogue: step.dialogue,
            stderr: step.stderr,
        }
    }
}

impl From<Report> for v1::CheckReport {
    fn from(report: Report) -> Self {
        Self {
            passed: report.passed,
            steps: report.steps.into_iter().map(Into::into).collect(),
            warnings: report.warnings,
            worker: String::new(),
        }
    }
}
