mod controls;
mod enumeration;
mod limits;

use demoshape_environments::{Branch, Gridworld, Mdp};

use super::{Audit, Move, Shaping, audit};

fn grid(size: usize) -> Mdp {
    Mdp::of(&Gridworld::open(size).unwrap()).unwrap()
}

/// A process that starts in state 0, in which each action has a reward and one next state. The
/// state after the last is terminal.
fn chain(rows: &[&[(f64, usize)]]) -> Mdp {
    let end = rows.len();
    let certain = |&(reward, next): &(f64, usize)| {
        vec![Branch { probability: 1.0, next, reward, terminated: next == end }]
    };
    let mut table: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(certain).collect()).collect();
    table.push(vec![certain(&(0.0, end)); rows[0].len()]);
    let starts: Vec<_> = (0..=end).map(|state| f64::from(state == 0)).collect();
    Mdp::new(&table, &starts, 100).unwrap()
}

fn audit_step(mdp: &Mdp, gamma: f64, bonus: impl Fn(Move) -> f64) -> Audit {
    audit(mdp, gamma, Shaping::Step(&bonus)).unwrap()
}

/// γΦ(s′) − Φ(s), with no potential at termination.
fn sound(gamma: f64, potential: impl Fn(usize) -> f64) -> impl Fn(Move) -> f64 {
    move |step| if step.terminated { 0.0 } else { gamma * potential(step.next) } - potential(step.state)
}

fn distance(state: &[f64], to: [f64; 2]) -> f64 {
    (state[0] - to[0]).abs() + (state[1] - to[1]).abs()
}
