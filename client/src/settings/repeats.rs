//! Finds values that are lost because the same setting is given again.

use std::collections::HashMap;

use super::Setting;

/// A value that a later one replaced.
pub(crate) struct LostValue {
    /// The key, which is `options` for an engine option.
    pub key: String,
    /// The warning, which names the place and both values.
    pub warning: String,
}

/// The values that are lost among settings of the same level, such as the flags of one command.
/// Malformed settings are skipped, since they are reported when they are used.
pub(crate) fn lost_values(settings: &[Setting]) -> Vec<LostValue> {
    // Each item is a key, the name of an option or variable if it is one, and the setting.
    let mut given = Vec::new();
    for setting in settings {
        let key = setting.key.as_str();
        let entries = || setting.entries().unwrap_or_default().into_iter();
        match key {
            "options" => given.extend(entries().map(|it| (key, it.key.to_ascii_lowercase(), it))),
            "env" | "seed_ratings" => given.extend(entries().map(|it| (key, it.key.clone(), it))),
            // A form gives one setting for each line.
            "parameters" | "requirements" if setting.place.is_untrusted() => {}
            _ => given.push((key, String::new(), setting.clone())),
        }
    }
    let last: HashMap<_, _> = (given.iter())
        .map(|(key, name, setting)| ((key, name), setting))
        .collect();
    let lost = given.iter().filter_map(|(key, name, earlier)| {
        let later = last[&(key, name)];
        let (lost, kept) = (earlier.scalar().ok()?, later.scalar().ok()?);
        let (place, later_key) = (&earlier.place, &later.key);
        let warning = match name.is_empty() {
            _ if lost == kept => return None,
            true => format!("{place}: {lost:?} is lost, since {key} is given again as {kept:?}"),
            false => format!(
                "{place}: {}={lost} is lost, since it is given again as {later_key}={kept}",
                earlier.key
            ),
        };
        let key = (*key).to_owned();
        Some(LostValue { key, warning })
    });
    lost.collect()
}
