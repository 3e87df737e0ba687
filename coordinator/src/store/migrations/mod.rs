//! The database's schema, as numbered migrations.

#[cfg(test)]
mod tests;

use rusqlite_migration::M;

/// A released migration never changes. A new one goes at the end.
pub(super) const MIGRATIONS: &[M<'_>] = &[
    M::up(include_str!("1-initial.sql")),
    M::up(include_str!("2-causes-and-origins.sql")),
    M::up(include_str!("3-referee-games.sql")),
    M::up(include_str!("4-engine-testing.sql")),
    M::up(include_str!("5-courses.sql")),
];
