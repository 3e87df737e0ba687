//! How far fitted strengths may be off: the sandwich estimate, which takes the scatter of results
//! from the results themselves. Draws and shared openings make it differ much from the model's.

use super::Encounter;
use super::solver::{Link, add_scaled};

/// The largest pool whose information matrix is inverted, which takes cubic time.
const EXACT_LIMIT: usize = 1_500;

/// Every brain is credited with this much of the model's own scatter (that of four even games), so
/// that a few games, or nothing but draws, can't give an interval of no width.
const ASSUMED_SCATTER: f64 = 1.0;

/// A link within its pool.
struct Edge {
    ends: [usize; 2],
    information: f64,
    /// The variance of its points.
    noise: f64,
}

/// What one brain's samples show.
#[derive(Clone, Copy, Default)]
struct Scatter {
    samples: f64,
    squared_surprises: f64,
    information: f64,
}

impl Scatter {
    /// The observed variance over the model's. Fitting the brain used up one of its samples.
    fn ratio(self) -> f64 {
        let expected = self.information * (self.samples - 1.0) / self.samples;
        (self.squared_surprises + ASSUMED_SCATTER) / (expected + ASSUMED_SCATTER)
    }
}

/// The variance of each strength about the mean of its pool. `links` are those of `encounters`.
pub(super) fn variances(
    pools: &[Vec<usize>],
    links: &[Link],
    encounters: &[&Encounter],
    strengths: &[f64],
) -> Vec<f64> {
    let mut scatters = vec![Scatter::default(); strengths.len()];
    let mut informations = Vec::with_capacity(links.len());
    for (link, encounter) in links.iter().zip(encounters) {
        let expected = link.expected(strengths);
        let information = link.information(expected);
        let (mut samples, mut squared_surprises) = (0.0, 0.0);
        for (count, games, points) in encounter.samples.kinds() {
            let surprise = points - games * expected;
            samples += count;
            squared_surprises += count * surprise * surprise;
        }
        for brain in link.ends {
            scatters[brain].samples += samples;
            scatters[brain].squared_surprises += squared_surprises;
            scatters[brain].information += information;
        }
        informations.push(information);
    }

    let mut seats = vec![(0, 0); strengths.len()];
    for (pool, members) in pools.iter().enumerate() {
        for (seat, &brain) in members.iter().enumerate() {
            seats[brain] = (pool, seat);
        }
    }
    let mut edges: Vec<Vec<Edge>> = pools.iter().map(|_| Vec::new()).collect();
    for (link, information) in links.iter().zip(informations) {
        // The end with fewer games says more about this link, which is a larger part of them.
        let [one, other] = link.ends.map(|brain| scatters[brain]);
        let ratio = (one.ratio() * other.information + other.ratio() * one.information)
            / (one.information + other.information);
        edges[seats[link.ends[0]].0].push(Edge {
            ends: link.ends.map(|brain| seats[brain].1),
            information,
            noise: information * ratio,
        });
    }

    let of_pool = |(members, edges): (&Vec<usize>, &Vec<Edge>)| match members.len() {
        size @ ..=EXACT_LIMIT => exact(size, edges),
        size => from_neighbours(size, edges),
    };
    let by_pool: Vec<Vec<f64>> = pools.iter().zip(&edges).map(of_pool).collect();
    let of_seat = |&(pool, seat): &(usize, usize)| by_pool[pool][seat];
    seats.iter().map(of_seat).collect()
}

/// Adds up how far the noise of each edge moves each strength.
fn exact(size: usize, edges: &[Edge]) -> Vec<f64> {
    let response = response(size, edges);
    let mut variances = vec![0.0; size];
    for edge in edges {
        let [one, other] = edge.ends.map(|end| &response[end]);
        for ((variance, one), other) in variances.iter_mut().zip(one).zip(other) {
            *variance += edge.noise * (one - other) * (one - other);
        }
    }
    variances
}

/// Row `i` is how far every strength moves from the mean for a point that `i` takes from the last
/// brain: the inverse of the Laplacian, by eliminating one brain after another.
fn response(size: usize, edges: &[Edge]) -> Vec<Vec<f64>> {
    // Weights to later brains. Elimination only ever adds to them, so no precision is lost.
    let mut weights: Vec<Vec<f64>> = (1..=size).map(|next| vec![0.0; size - next]).collect();
    for edge in edges {
        let (low, high) = (
            edge.ends[0].min(edge.ends[1]),
            edge.ends[0].max(edge.ends[1]),
        );
        weights[low][high - low - 1] += edge.information;
    }
    let mut pivots = vec![0.0; size];
    for brain in 0..size - 1 {
        let (own, later) = weights[brain..].split_at_mut(1);
        let own = &mut own[0];
        let pivot = own.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        for (offset, &weight) in own.iter().enumerate().filter(|(_, w)| **w > 0.0) {
            add_scaled(&mut later[offset], weight / pivot, &own[offset + 1..]);
        }
        own.iter_mut().for_each(|weight| *weight /= pivot);
        pivots[brain] = pivot;
    }

    let mut inverse = vec![vec![0.0; size]; size];
    for brain in (0..size - 1).rev() {
        let (own, later) = inverse[brain..].split_at_mut(1);
        let (diagonal, rest) = own[0][brain..].split_at_mut(1);
        let shares = &weights[brain];
        for (row, &share) in later.iter().zip(shares).filter(|(_, s)| **s > 0.0) {
            add_scaled(rest, share, &row[brain + 1..]);
        }
        diagonal[0] = 1.0 / pivots[brain];
        for ((row, &value), share) in later.iter_mut().zip(&*rest).zip(shares) {
            row[brain] = value;
            diagonal[0] += share * value;
        }
    }
    for row in &mut inverse {
        let mean = row.iter().sum::<f64>() / size as f64;
        row.iter_mut().for_each(|value| *value -= mean);
    }
    inverse
}

/// Counts each brain's own noise, and the doubt about its opponents, but none from further away.
fn from_neighbours(size: usize, edges: &[Edge]) -> Vec<f64> {
    let (mut information, mut noise) = (vec![0.0; size], vec![0.0; size]);
    for edge in edges {
        for end in edge.ends {
            information[end] += edge.information;
            noise[end] += edge.noise;
        }
    }
    let mut inflation = vec![1.0; size];
    for edge in edges {
        let [one, other] = edge.ends.map(|end| edge.information / information[end]);
        edge.ends
            .iter()
            .for_each(|&end| inflation[end] += one * other);
    }
    let variance = |i: usize| inflation[i] * noise[i] / (information[i] * information[i]);
    (0..size).map(variance).collect()
}
