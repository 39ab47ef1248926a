//! State-action pairs that resemble demonstrations, with every value from 0 to 1.

use std::f64::consts::TAU;
use std::path::Path;

use anyhow::{Context, ensure};
use demoshape_core::Rng;

/// Row-major states, and the action taken from each.
#[derive(Clone)]
pub struct Pairs {
    /// The values in a state.
    pub dim: usize,
    /// The number of actions to choose from.
    pub action_count: usize,
    /// The states, row after row.
    pub states: Vec<f64>,
    /// An action for each state.
    pub actions: Vec<usize>,
}

impl Pairs {
    /// Strings episodes together until there are `count` pairs.
    fn collect<const DIM: usize>(
        count: usize,
        action_count: usize,
        episode: impl FnMut() -> Vec<([f64; DIM], usize)>,
    ) -> Self {
        let (states, actions): (Vec<_>, _) =
            std::iter::repeat_with(episode).flatten().take(count).unzip();
        Self { dim: DIM, action_count, states: states.into_flattened(), actions }
    }

    /// Reads the columns `s0`, `s1`, … and `action` of a CSV file, and scales each by its range.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let mut reader = csv::Reader::from_path(path)?;
        let header = reader.headers()?.clone();
        let column = |name: &str| header.iter().position(|cell| cell == name);
        let state_columns: Vec<usize> =
            (0..).map_while(|axis| column(&format!("s{axis}"))).collect();
        let action_column = column("action").context("there is no column `action`")?;
        let (dim, mut states, mut actions) = (state_columns.len(), Vec::<f64>::new(), Vec::new());
        ensure!(dim > 0, "there is no column `s0`");
        for row in reader.records() {
            let row = row?;
            // An episode's last row has no action.
            if !row[action_column].is_empty() {
                actions.push(row[action_column].parse()?);
                for &column in &state_columns {
                    states.push(row[column].parse()?);
                }
            }
        }
        ensure!(actions.len() >= 10, "there are fewer than 10 rows with an action");
        for axis in 0..dim {
            let values = || states[axis..].iter().step_by(dim).copied();
            let (low, high) =
                (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
            for value in states[axis..].iter_mut().step_by(dim) {
                *value = (*value - low) / (high - low).max(f64::MIN_POSITIVE);
            }
        }
        let action_count = actions.iter().max().map_or(0, |last| last + 1);
        Ok(Self { dim, action_count, states, actions })
    }
}

/// 4 dimensions, 2 actions: Cart Pole under a linear controller that acts at random 30% of the time.
pub fn cartpole(count: usize, rng: &mut Rng) -> Pairs {
    const LIMITS: [f64; 4] = [2.4, 3.0, 0.2095, 3.5];
    const GAINS: [f64; 4] = [0.05, 0.15, 1.0, 0.3];
    Pairs::collect(count, 2, || {
        let mut state = [(); 4].map(|()| rng.uniform(-0.05, 0.05));
        let mut episode = Vec::new();
        while episode.len() < 500 && state[0].abs() <= LIMITS[0] && state[2].abs() <= LIMITS[2] {
            let lean: f64 = state.iter().zip(GAINS).map(|(x, gain)| x * gain).sum();
            let action = if rng.chance(0.3) { rng.below(2) } else { usize::from(lean > 0.0) };
            let scaled: [f64; 4] =
                std::array::from_fn(|k| (0.5 + 0.5 * state[k] / LIMITS[k]).clamp(0.0, 1.0));
            episode.push((scaled, action));
            state = push_cart(state, [-10.0, 10.0][action]);
        }
        episode
    })
}

/// 20 ms of a 1 kg cart with a 100 g pole, 1 m long.
fn push_cart(state: [f64; 4], force: f64) -> [f64; 4] {
    let [_, velocity, angle, spin] = state;
    let (sin, cos) = angle.sin_cos();
    let drive = (force + 0.05 * spin.powi(2) * sin) / 1.1;
    let angular = (9.8 * sin - drive * cos) / (2.0 / 3.0 - cos.powi(2) / 22.0);
    let rates = [velocity, drive - angular * cos / 22.0, spin, angular];
    std::array::from_fn(|k| state[k] + 0.02 * rates[k])
}

/// 8 dimensions, 4 sticky actions: a random walk with momentum, which bounces off the walls.
pub fn walk(count: usize, rng: &mut Rng) -> Pairs {
    let mut action = 0;
    Pairs::collect(count, 4, || {
        let mut position = [(); 8].map(|()| rng.uniform(0.4, 0.6));
        let mut velocity = [0.0; 8];
        let step = |_| {
            for (x, speed) in position.iter_mut().zip(&mut velocity) {
                *speed = 0.9 * *speed + 0.004 * normal(rng);
                *x += *speed;
                let wall = x.clamp(0.0, 1.0);
                if wall != *x {
                    (*x, *speed) = (2.0 * wall - *x, -*speed);
                }
            }
            if rng.chance(0.2) {
                action = rng.below(4);
            }
            (position, action)
        };
        (0..250).map(step).collect()
    })
}

/// 27 dimensions, 12 skewed actions, many repeats: a platform game's 21 sticky flags, 2 directions
/// and the cells of 2 enemies, who are mostly absent.
pub fn flags(count: usize, rng: &mut Rng) -> Pairs {
    let mut action = 0;
    Pairs::collect(count, 12, || {
        let (mut flags, mut directions, mut enemies) = ([false; 21], [1; 2], [None; 2]);
        let step = |_| {
            for (k, flag) in flags.iter_mut().enumerate() {
                let raising = if k < 3 { 0.1 } else { 0.01 };
                *flag ^= rng.chance(if *flag { 0.2 } else { raising });
            }
            for direction in &mut directions {
                if rng.chance(0.1) {
                    *direction = if rng.chance(0.5) { rng.below(3) } else { 1 };
                }
            }
            enemies = enemies.map(|enemy| move_enemy(enemy, rng));
            if rng.chance(0.25) {
                action = (exponential(rng) * 3.0).min(11.0) as usize;
            }
            let cells = enemies.map(|enemy| enemy.unwrap_or([21; 2]));
            let state: [f64; 27] = std::array::from_fn(|k| match k {
                0..21 => f64::from(flags[k]),
                21..23 => directions[k - 21] as f64 / 2.0,
                _ => cells.as_flattened()[k - 23] as f64 / 21.0,
            });
            (state, action)
        };
        (0..200).map(step).collect()
    })
}

fn move_enemy(enemy: Option<[usize; 2]>, rng: &mut Rng) -> Option<[usize; 2]> {
    match enemy {
        None => rng.chance(0.015).then(|| [rng.below(21), rng.below(21)]),
        Some(_) if rng.chance(0.1) => None,
        Some(cell) => Some(cell.map(|x| (x + rng.below(3)).clamp(1, 21) - 1)),
    }
}

fn exponential(rng: &mut Rng) -> f64 {
    -(1.0 - rng.uniform(0.0, 1.0)).ln()
}

fn normal(rng: &mut Rng) -> f64 {
    (2.0 * exponential(rng)).sqrt() * rng.uniform(0.0, TAU).cos()
}
