//! Maximum-likelihood strengths in log-odds, by Newton's method with conjugate gradients. A step
//! costs time in proportion to the number of matchups.

use super::cholesky::Factor;
use super::ranked::Contest;
use super::{Encounter, expected_score};

const MOST_STEPS: usize = 500;
const TOLERANCE: f64 = 1e-8;
/// The share of the squared residual that conjugate gradients may leave.
const FINE: f64 = 1e-8;
const ROUGH: f64 = 1e-5;
/// After this many iterations, the diagonal preconditioner gives way to a Cholesky factor. A
/// well-mixed field needs far fewer.
const MOST_PLAIN_ITERATIONS: usize = 100;

/// Games between two nodes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Matchup {
    pub ends: [usize; 2],
    pub games: f64,
    /// The points of the first end.
    pub points: f64,
    /// Added to the first end's lead.
    pub offset: f64,
}

/// A normal prior on a node's strength. With a precision of 0, `mean` is only the starting point.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Prior {
    pub mean: f64,
    pub precision: f64,
}

impl From<&Encounter> for Matchup {
    fn from(encounter: &Encounter) -> Self {
        Self {
            ends: [encounter.first as usize, encounter.second as usize],
            games: encounter.samples.games() as f64,
            points: encounter.samples.points(),
            offset: 0.0,
        }
    }
}

impl Matchup {
    pub(crate) fn gap(&self, values: &[f64]) -> f64 {
        values[self.ends[0]] - values[self.ends[1]]
    }

    /// The first end's expected score in one game.
    pub(crate) fn expected(&self, strengths: &[f64]) -> f64 {
        expected_score(self.gap(strengths) + self.offset)
    }

    /// The Fisher information, which is also the variance of the points if no game is drawn. It
    /// stays above zero so that even a hopeless pairing keeps its ends connected.
    pub(crate) fn information(&self, expected: f64) -> f64 {
        self.games * (expected * (1.0 - expected)).max(1e-12)
    }
}

/// The most likely strengths. Without priors they exist only if each connected pool is strongly
/// connected by points taken, and each pool may then come out shifted by any amount.
pub(super) fn solve(priors: &[Prior], matchups: &[Matchup], contests: &[Contest]) -> Vec<f64> {
    solve_within(TOLERANCE, priors, matchups, contests)
}

/// Like [`solve`]. It stops once a step changes no gap by more than `tolerance`.
pub(super) fn solve_within(
    tolerance: f64,
    priors: &[Prior],
    matchups: &[Matchup],
    contests: &[Contest],
) -> Vec<f64> {
    let mut strengths: Vec<f64> = priors.iter().map(|prior| prior.mean).collect();
    for _ in 0..MOST_STEPS {
        let (gradient, curvature) = derivatives(priors, matchups, contests, &strengths);
        let step = curvature.solve(gradient, FINE);
        let gap = |&([one, other], _): &([usize; 2], f64)| (step[one] - step[other]).abs();
        let widest = curvature.matchups.iter().map(gap).fold(0.0, f64::max);
        // Damp the step. A logistic's curvature changes by a factor of at most e^widest along it,
        // so this fraction always improves the likelihood. It tends to 1 near the solution.
        let fraction = if widest > TOLERANCE {
            libm::log1p(widest) / widest
        } else {
            1.0
        };
        add_scaled(&mut strengths, fraction, &step);
        if widest <= tolerance {
            break;
        }
    }
    strengths
}

/// The negated Hessian of the log-likelihood: a weighted graph Laplacian plus the priors.
pub(super) struct Curvature {
    pub diagonal: Vec<f64>,
    matchups: Vec<([usize; 2], f64)>,
}

/// The gradient and curvature of the log-likelihood.
pub(super) fn derivatives(
    priors: &[Prior],
    matchups: &[Matchup],
    contests: &[Contest],
    strengths: &[f64],
) -> (Vec<f64>, Curvature) {
    let pull = |(prior, strength): (&Prior, &f64)| prior.precision * (prior.mean - strength);
    let mut gradient: Vec<f64> = priors.iter().zip(strengths).map(pull).collect();
    let mut diagonal: Vec<f64> = priors.iter().map(|prior| prior.precision).collect();
    let mut weights = Vec::with_capacity(matchups.len());
    for matchup in matchups {
        let [first, second] = matchup.ends;
        let expected = matchup.expected(strengths);
        let surprise = matchup.points - matchup.games * expected;
        let information = matchup.information(expected);
        gradient[first] += surprise;
        gradient[second] -= surprise;
        weights.push((matchup.ends, information));
    }
    for contest in contests {
        let link = |ends, information| weights.push((ends, information));
        contest.add_derivatives(strengths, &mut gradient, link);
    }
    for &([first, second], information) in &weights {
        diagonal[first] += information;
        diagonal[second] += information;
    }
    // A Laplacian is singular, so add a tiny ridge. It neither slows the steps nor moves the
    // solution.
    for entry in &mut diagonal {
        *entry += *entry * 1e-13 + 1e-12;
    }
    let matchups = weights;
    (gradient, Curvature { diagonal, matchups })
}

impl Curvature {
    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let scaled = self.diagonal.iter().zip(vector);
        let mut product: Vec<f64> = scaled.map(|(entry, value)| entry * value).collect();
        for &([first, second], weight) in &self.matchups {
            product[first] -= weight * vector[second];
            product[second] -= weight * vector[first];
        }
        product
    }

    /// How far the strengths move when these points are added, to about a hundredth.
    pub(super) fn solve_roughly(&self, points: Vec<f64>) -> Vec<f64> {
        self.solve(points, ROUGH)
    }

    fn solve(&self, gradient: Vec<f64>, residue: f64) -> Vec<f64> {
        let by_diagonal = |residual: &[f64]| -> Vec<f64> {
            let entries = residual.iter().zip(&self.diagonal);
            entries.map(|(value, entry)| value / entry).collect()
        };
        let enough = 2 * gradient.len() + 10;
        let iterations = enough.min(MOST_PLAIN_ITERATIONS);
        let (solution, is_done) = self.descend(gradient.clone(), by_diagonal, iterations, residue);
        if is_done || iterations == enough {
            return solution;
        }
        // A long chain, such as versions that each met the next, would take one iteration for each
        // link.
        let factor = Factor::new(&self.diagonal, &self.matchups);
        self.descend(gradient, |residual| factor.solve(residual), enough, residue)
            .0
    }

    /// Preconditioned conjugate gradients: the solution, and whether the iterations sufficed.
    fn descend(
        &self,
        mut residual: Vec<f64>,
        precondition: impl Fn(&[f64]) -> Vec<f64>,
        iterations: usize,
        residue: f64,
    ) -> (Vec<f64>, bool) {
        let mut solution = vec![0.0; residual.len()];
        let mut direction = precondition(&residual);
        let mut size = dot(&residual, &direction);
        let small_enough = (size * residue).max(1e-20);
        for _ in 0..iterations {
            if size <= small_enough {
                break;
            }
            let image = self.times(&direction);
            let bend = dot(&direction, &image);
            if bend <= 0.0 {
                break;
            }
            add_scaled(&mut solution, size / bend, &direction);
            add_scaled(&mut residual, -size / bend, &image);
            let mut next = precondition(&residual);
            let next_size = dot(&residual, &next);
            add_scaled(&mut next, next_size / size, &direction);
            (direction, size) = (next, next_size);
        }
        (solution, size <= small_enough)
    }
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(x, y)| x * y).sum()
}

pub(super) fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}
