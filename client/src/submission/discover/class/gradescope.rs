//! Gradescope's export: a folder `submission_NUMBER` for each submission, and one file of names.

use std::collections::HashMap;
use std::io::Read;

use matchfarm_proto::v1::{Author, Setting};
use serde_norway::Value;

pub(crate) const METADATA: &str = "submission_metadata.yml";

/// The number in the name of a submission's folder.
pub(crate) fn number(name: &str) -> Option<&str> {
    let number = name.strip_prefix("submission_")?;
    number.parse::<u64>().is_ok().then_some(number)
}

fn author(submitter: &Value) -> Option<Author> {
    let id = |(heading, key): (&str, &str)| {
        let value = match &submitter[key] {
            Value::Number(number) => number.to_string(),
            other => other.as_str().filter(|it| !it.is_empty())?.to_owned(),
        };
        let name = heading.to_owned();
        Some(Setting { name, value })
    };
    let ids = [("SID", ":sid"), ("Email address", ":email")];
    Some(Author {
        name: submitter[":name"].as_str()?.to_owned(),
        ids: ids.into_iter().filter_map(id).collect(),
        late: false,
    })
}

/// The students who handed in each folder.
pub(crate) fn authors(
    metadata: impl Read,
) -> Result<HashMap<String, Vec<Author>>, serde_norway::Error> {
    let submissions: HashMap<String, Value> = serde_norway::from_reader(metadata)?;
    let named = |(folder, submission): (String, Value)| {
        // The keys are Ruby's symbols, which begin with a colon.
        let submitters = submission[":submitters"].as_sequence()?;
        let authors = Vec::from_iter(submitters.iter().filter_map(author));
        (!authors.is_empty()).then_some((folder, authors))
    };
    Ok(submissions.into_iter().filter_map(named).collect())
}
