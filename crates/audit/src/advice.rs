use demoshape_environments::Mdp;

use super::form::Form;
use super::stationary::Problem;
use super::{Audit, AuditError, Mistake, Move, finite};

/// The bonus F = γΦ(s′, a′) − Φ(s, a) of Wiewiora, Cottrell and Elkan (2003), as a learner applies it.
///
/// The learner's Q̂ is taken to be the optimal value of r + F.
#[derive(Clone, Copy)]
pub struct Advice<'a> {
    /// Φ(s, a), by the state's number.
    pub potential: &'a dyn Fn(usize, usize) -> f64,
    /// The γ in F, which ought to be the learner's.
    pub gamma: f64,
    /// Whether the agent acts on Q̂ + Φ, as it ought to, or on Q̂ alone.
    pub acts_with_potential: bool,
    /// Whether Φ is 0 in a terminal state, as it ought to be.
    pub zero_at_termination: bool,
}

impl<'a> Advice<'a> {
    /// `potential`, applied as it ought to be by a learner with the discount `gamma`.
    pub fn new(potential: &'a dyn Fn(usize, usize) -> f64, gamma: f64) -> Self {
        Self { potential, gamma, acts_with_potential: true, zero_at_termination: true }
    }

    /// Each Φ(s, a) is paid out on arriving, times the γ in F, and taken back a step later. Moving
    /// both to the later step makes an ordinary reward, r + (γ_F/γ − 1)Φ(s, a), whose action values
    /// are Q̂ + (γ_F/γ)Φ.
    pub(super) fn audit(self, mdp: &Mdp, gamma: f64) -> Result<Audit, AuditError> {
        if !(0.0..=1.0).contains(&self.gamma) {
            return Err(AuditError::Discount(self.gamma));
        }
        let ratio = self.gamma / gamma;
        let potential = |state, action| finite((self.potential)(state, action), mdp, state, action);
        let mut is_left_in = false;

        let problem = Problem::new(mdp, gamma)?;
        let shaped = problem.shaped(|Move { state, action, next, terminated }| {
            let mut last = 0.0;
            if terminated && !self.zero_at_termination {
                let mut each = (0..mdp.actions()).map(|action| potential(next, action));
                last =
                    each.try_fold(f64::NEG_INFINITY, |best, value| value.map(|v| v.max(best)))?;
                is_left_in |= last != 0.0;
            }
            Ok((ratio - 1.0) * potential(state, action)? + self.gamma * last)
        })?;

        let mistakes = [
            Mistake::of_discount(self.gamma, gamma),
            is_left_in.then_some(Mistake::TerminalPotential),
            (!self.acts_with_potential).then_some(Mistake::ActOnLearned),
        ];
        let potential_based = self.gamma == gamma && !is_left_in;
        let form = Form { potential_based, mistakes: mistakes.into_iter().flatten().collect() };
        let phi = self.potential;
        problem.compare(
            &shaped,
            |state, action| (ratio - f64::from(self.acts_with_potential)) * phi(state, action),
            |step, onward| self.gamma * phi(step.next, onward) - phi(step.state, step.action),
            form,
        )
    }
}
