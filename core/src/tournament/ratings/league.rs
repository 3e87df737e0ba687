//! A league's ratings: a Bradley-Terry fit to the sums of each two versions' games.
//!
//! Its time grows only with the number of pairs that have met. To that end it starts from the last
//! fit, takes a finishing order as the weighted pairs in it, and estimates the variances from random
//! probes instead of inverting a matrix.

use super::solver::{self, Curvature, Matchup, Prior};
use super::{ELO_PER_LOGIT, Samples, Z_95};

/// Each version draws this much of a game against one imaginary brain. That keeps a perfect score
/// finite, and ties together versions that have no opponent in common.
const VIRTUAL_GAMES: f64 = 0.5;
const ANCHOR_PRECISION: f64 = 1e9;
/// In log-odds. It is a fiftieth of an Elo.
const TOLERANCE: f64 = 1e-4;
/// As in a tournament's fit: the scatter of four even games is added to each version's own.
const ASSUMED_SCATTER: f64 = 1.0;
/// If its samples are large, this many are added that scatter as the model says.
const ASSUMED_SAMPLES: f64 = 2.0;
/// The number of probes is this divided by the number of pairs, within the two limits.
const PROBED_PAIRS: usize = 500_000;
const FEWEST_PROBES: usize = 6;
const MOST_PROBES: usize = 128;

/// The rated games between two versions, from the side of the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    /// The lower number comes first.
    pub ends: [u32; 2],
    /// With `g` games and `h` half points in a sample, the sums of `g`, `h`, `g²`, `gh` and `h²`.
    pub sums: [i64; 5],
}

impl Pair {
    /// From each kind of sample: how many there are, and the games and half points of one.
    /// The half points are those of `ends[0]`, whichever number is lower.
    fn new(ends: [u32; 2], samples: impl Iterator<Item = [i64; 3]>) -> Self {
        let mut sums = [0; 5];
        for [count, g, h] in samples {
            let h = if ends[0] < ends[1] { h } else { 2 * g - h };
            for (sum, term) in sums.iter_mut().zip([g, h, g * g, g * h, h * h]) {
                *sum += count * term;
            }
        }
        let ends = [ends[0].min(ends[1]), ends[0].max(ends[1])];
        Self { ends, sums }
    }

    pub(crate) fn of_samples(ends: [u32; 2], samples: Samples) -> Self {
        let kind = |(count, games, points)| [count, games, 2.0 * points].map(|it: f64| it as i64);
        Self::new(ends, samples.kinds().map(kind))
    }

    /// All of the games as one sample.
    pub(crate) fn of_block(ends: [u32; 2], samples: Samples) -> Self {
        let [games, half_points, ..] = Self::of_samples([0, 1], samples).sums;
        Self::new(ends, [[1, games, half_points]].into_iter())
    }

    /// Sorts the pairs, and adds up those with the same ends.
    pub fn merge(pairs: &mut Vec<Self>) {
        pairs.sort_by_key(|pair| pair.ends);
        pairs.dedup_by(|later, kept| {
            let is_same = later.ends == kept.ends;
            if is_same {
                (0..5).for_each(|it| kept.sums[it] += later.sums[it]);
            }
            is_same
        });
    }

    /// A random sign that stays the same from one fit to the next, by SplitMix64's finaliser.
    fn sign(ends: [usize; 2], probe: usize) -> f64 {
        let mut bits = (ends[0] as u64) << 36 ^ (ends[1] as u64) << 8 ^ probe as u64;
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits >> 63) as f64 * 2.0 - 1.0
    }
}

/// What the fit needs to know of a version.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Rated {
    pub anchor: Option<f64>,
    pub is_current: bool,
    /// Its Elo in the last fit.
    pub elo: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fitted {
    pub elo: f64,
    /// Half the width of the 95% interval: against the anchors if there are any, or else against the
    /// mean of the current versions.
    pub error: f64,
    /// The same against that mean, whether or not there are anchors.
    pub error_in_field: f64,
}

/// The pairs of one game are not independent, so with more seats each weighs less.
fn weight(seats: usize) -> f64 {
    3.0 / (seats + 1) as f64
}

/// A rating for each version that has a rated game or an anchor.
pub(crate) fn fit(versions: &[Rated], pairs: &[Pair], seats: usize) -> Vec<Option<Fitted>> {
    let pairs = Vec::from_iter(pairs.iter().filter(|pair| pair.sums[0] > 0));
    let (imaginary, weight) = (versions.len(), weight(seats));
    let mut is_rated = Vec::from_iter(versions.iter().map(|it| it.anchor.is_some()));
    let matchup = |ends, games, points| Matchup {
        ends,
        games,
        points,
        offset: 0.0,
    };
    let mut matchups = Vec::with_capacity(pairs.len() + versions.len());
    for Pair { ends, sums } in &pairs {
        let ends = ends.map(|end| end as usize);
        ends.iter().for_each(|&end| is_rated[end] = true);
        let [games, points] = [sums[0] as f64, sums[1] as f64 / 2.0];
        matchups.push(matchup(ends, weight * games, weight * points));
    }
    let rated = || (0..versions.len()).filter(|&it| is_rated[it]);
    let virtual_draw = |it| matchup([it, imaginary], VIRTUAL_GAMES, VIRTUAL_GAMES / 2.0);
    matchups.extend(rated().map(virtual_draw));

    let priors = priors(versions);
    let strengths = solver::solve_within(TOLERANCE, &priors, &matchups, &[]);
    let (_, curvature) = solver::derivatives(&priors, &matchups, &[], &strengths);
    let noises = noises(&matchups, &pairs, &strengths, seats);
    let field = Vec::from_iter(rated().filter(|&it| versions[it].is_current));
    let variances = variances(&matchups, &noises, &curvature, &field);

    let is_anchored = versions.iter().any(|it| it.anchor.is_some());
    let zero = match is_anchored {
        true => 0.0,
        false => mean(field.iter().map(|&it| strengths[it])),
    };
    let error = |variance: f64| Z_95 * variance.sqrt() * ELO_PER_LOGIT;
    let fitted = |(number, version): (usize, &Rated)| {
        let Variance { in_field, of_scale } = variances[number];
        is_rated[number].then(|| match version.anchor {
            Some(elo) => Fitted {
                elo,
                error: 0.0,
                error_in_field: error(-of_scale.min(0.0)),
            },
            None => Fitted {
                elo: (strengths[number] - zero) * ELO_PER_LOGIT,
                error: error(in_field + of_scale.max(0.0) * f64::from(is_anchored)),
                error_in_field: error(in_field),
            },
        })
    };
    versions.iter().enumerate().map(fitted).collect()
}

/// 0 if there are no values.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// The anchors, and where the search starts. The last is the imaginary brain's.
fn priors(versions: &[Rated]) -> Vec<Prior> {
    let known = |version: &Rated| version.anchor.or(version.elo);
    let usual = mean(versions.iter().filter_map(known));
    let prior = |version: &Rated| Prior {
        mean: known(version).unwrap_or(usual) / ELO_PER_LOGIT,
        precision: version.anchor.map_or(0.0, |_| ANCHOR_PRECISION),
    };
    let all = versions.iter().copied().chain([Rated::default()]);
    all.map(|version| prior(&version)).collect()
}

/// The standard deviation of each matchup's points, by how far its versions' results scatter about
/// the fit. The first `matchups` are made from `pairs`.
fn noises(matchups: &[Matchup], pairs: &[&Pair], strengths: &[f64], seats: usize) -> Vec<f64> {
    let expected = Vec::from_iter(matchups.iter().map(|it| it.expected(strengths)));
    // For each version: its squared surprises, its information, and about how many samples it has.
    let mut sums = vec![[0.0; 3]; strengths.len()];
    for ((matchup, pair), &expected) in matchups.iter().zip(pairs).zip(&expected) {
        let [g, _, gg, gh, hh] = pair.sums.map(|sum| sum as f64);
        let squared_surprises = hh / 4.0 - expected * gh + expected * expected * gg;
        let terms = [
            weight(seats) * squared_surprises.max(0.0),
            matchup.information(expected),
            g * g / gg / (seats - 1) as f64,
        ];
        for end in matchup.ends {
            (0..3).for_each(|it| sums[end][it] += terms[it]);
        }
    }
    // The observed variance over the model's, and the information. The fit used up one sample.
    let scatter = |[observed, information, samples]: [f64; 3]| {
        let per_sample = information / samples.max(1.0);
        let assumed = ASSUMED_SCATTER.max(ASSUMED_SAMPLES * per_sample);
        let modelled = information - per_sample + assumed;
        ((observed + assumed) / modelled, modelled)
    };
    let scatters = Vec::from_iter(sums.into_iter().map(scatter));
    let noise = |(index, matchup): (usize, &Matchup)| {
        // Give more weight to the end with fewer games, since these are a larger share of them.
        let [(one, one_size), (other, other_size)] = (matchup.ends).map(|end| scatters[end]);
        let ratio = match index < pairs.len() {
            true => (one * other_size + other * one_size) / (one_size + other_size),
            false => 1.0,
        };
        (ratio * matchup.information(expected[index])).sqrt()
    };
    matchups.iter().enumerate().map(noise).collect()
}

#[derive(Debug, Clone, Copy)]
struct Variance {
    /// About the mean of the field.
    in_field: f64,
    /// What must be added for the variance about the anchors. For an anchor it is minus the variance
    /// of the field's mean.
    of_scale: f64,
}

/// Shakes every matchup's points by its noise, and sees how far the strengths move. How far a
/// version would move if its opponents stood still is known exactly, so the probes need to show only
/// the rest.
fn variances(
    matchups: &[Matchup],
    noises: &[f64],
    curvature: &Curvature,
    field: &[usize],
) -> Vec<Variance> {
    let diagonal = &curvature.diagonal;
    let mut exact_own = vec![0.0; diagonal.len()];
    for (matchup, noise) in matchups.iter().zip(noises) {
        for end in matchup.ends {
            exact_own[end] += (noise / diagonal[end]).powi(2);
        }
    }
    let probes = (PROBED_PAIRS / matchups.len().max(1)).clamp(FEWEST_PROBES, MOST_PROBES);
    let mut squares = vec![[0.0; 4]; diagonal.len()];
    for probe in 0..probes {
        let mut pushes = vec![0.0; diagonal.len()];
        for (matchup, noise) in matchups.iter().zip(noises) {
            let push = noise * Pair::sign(matchup.ends, probe);
            pushes[matchup.ends[0]] += push;
            pushes[matchup.ends[1]] -= push;
        }
        let moves = curvature.solve_roughly(pushes.clone());
        let of_field = mean(field.iter().map(|&it| moves[it]));
        for (number, sums) in squares.iter_mut().enumerate() {
            let (own, in_field) = (pushes[number] / diagonal[number], moves[number] - of_field);
            let terms = [own, in_field, in_field - own, moves[number]];
            (0..4).for_each(|it| sums[it] += terms[it] * terms[it] / probes as f64);
        }
    }
    let variance = |([own, in_field, rest, whole], exact_own): ([f64; 4], f64)| Variance {
        // In a small field the two parts are correlated. In a large one they hardly are, and adding
        // them needs fewer probes.
        in_field: match probes == MOST_PROBES {
            true => in_field * exact_own / own.max(f64::MIN_POSITIVE),
            false => exact_own + rest,
        },
        of_scale: whole - in_field,
    };
    squares.into_iter().zip(exact_own).map(variance).collect()
}
