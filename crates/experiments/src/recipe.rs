//! Where a method's name becomes an agent: the one place of run-time choice.

use std::sync::Arc;

use demoshape_agents::{
    Bonus, DShape, ExtraAction, Features, GoalBonus, Goals, Guide, Guided, Imitation, Prior,
    QLearner, Reuse, Settings, Shaped, StateShaping, Table, Tiles, Variant,
};
use demoshape_potentials::{Discount, Potential};

use crate::{Experiment, Method, Result, Trainee};

/// How a method uses the demonstrations. It is built once, and shared by every seed.
#[derive(Clone)]
pub enum Recipe {
    /// The learner, starting from a guide's values. Its fixed form takes this discount.
    Guided(Arc<Guide>, Discount),
    /// The learner alone, starting from this prior.
    Learner(Prior),
    /// The learner, with the shaping reward of a state potential.
    StateShaping(Arc<dyn Potential>),
    /// The learner, with D-Shape's potential.
    GoalDistance(Arc<Goals>),
    /// The learner, with a penalty for the distance to the goal.
    Manhattan(Arc<Goals>),
    /// The learner, over states with their goals.
    DShape(Arc<Goals>, Variant),
    /// The tree alone.
    Imitation(Imitation),
    /// The learner, with the tree as one more action.
    ExtraAction(Imitation),
    /// The learner, at first following the tree.
    Reuse(Imitation),
    /// An agent of your own.
    Custom(Arc<dyn Fn() -> Result<Box<dyn Trainee>> + Send + Sync>),
}

impl Recipe {
    /// The sound use of any potential: shaping if it is over states, else Q₀ = Φ.
    pub fn of_potential(potential: impl Potential + 'static) -> Self {
        match potential.actions() {
            1 => Self::StateShaping(Arc::new(potential)),
            _ => Self::Learner(Prior::Initial(Arc::new(potential))),
        }
    }

    /// `guided`, with this guide.
    pub(crate) fn of_guide(guide: Guide, experiment: &Experiment) -> Result<Self> {
        Ok(Self::Guided(
            Arc::new(guide),
            Discount::new(experiment.config().learner.settings().gamma)?,
        ))
    }

    pub(crate) fn of_method(method: Method, experiment: &Experiment) -> Result<Self> {
        method.check_fits(experiment.demonstrations())?;
        Ok(match method {
            Method::Guided => Self::of_guide(experiment.guide()?, experiment)?,
            Method::Similarity => Self::Learner(Prior::Initial(experiment.similarity()?)),
            Method::SimilarityReward => Self::Learner(Prior::Added(experiment.similarity()?)),
            Method::SimilarityState => Self::StateShaping(experiment.state_similarity()?),
            Method::DShape => Self::DShape(experiment.goals()?, Variant::Relabelled),
            Method::DShapeNoRelabel => Self::DShape(experiment.goals()?, Variant::Shaped),
            Method::GoalDistance => Self::GoalDistance(experiment.goals()?),
            Method::Ridm => Self::DShape(experiment.goals()?, Variant::Augmented),
            Method::Manhattan => Self::Manhattan(experiment.goals()?),
            Method::HatBonus => Self::Learner(Prior::Initial(experiment.tree_bonus()?)),
            Method::HatExtraAction => Self::ExtraAction(experiment.tree()?),
            Method::HatReuse => Self::Reuse(experiment.tree()?),
            Method::Imitation => Self::Imitation(experiment.tree()?),
            Method::Plain => Self::Learner(Prior::None),
        })
    }

    /// Its potential, if it has one that depends on the task's state alone. For `guided`,
    /// whose own also depends on a run's first steps, this is the fixed form.
    pub fn potential(&self) -> Option<Arc<dyn Potential>> {
        match self {
            Self::Learner(Prior::Initial(potential) | Prior::Added(potential))
            | Self::StateShaping(potential) => Some(potential.clone()),
            Self::Guided(guide, discount) => Some(Arc::new(guide.fixed_potential(*discount).ok()?)),
            _ => None,
        }
    }

    /// Whether its greedy action may depend on the time step as well as on the state.
    pub(crate) fn reads_the_clock(&self) -> bool {
        matches!(self, Self::DShape(..) | Self::Custom(_))
    }

    /// A new agent with the experiment's learner settings.
    pub fn agent(&self, experiment: &Experiment) -> Result<Box<dyn Trainee>> {
        let dimensions = match self {
            Self::DShape(..) => &Variant::dimensions(experiment.dimensions()),
            _ => experiment.dimensions(),
        };
        let learner = &experiment.config().learner;
        match learner.tilings.zip(learner.tiles) {
            None | Some((0, _)) => {
                self.compose(Table::new(dimensions)?, learner.settings(), experiment)
            }
            Some((tilings, tiles)) => self.compose(
                Tiles::new(dimensions, tilings, tiles)?,
                learner.settings(),
                experiment,
            ),
        }
    }

    fn compose<F: Features + 'static>(
        &self,
        features: F,
        settings: Settings,
        experiment: &Experiment,
    ) -> Result<Box<dyn Trainee>> {
        let actions =
            experiment.task().spec().actions() + usize::from(matches!(self, Self::ExtraAction(_)));
        let prior = if let Self::Learner(prior) = self { prior.clone() } else { Prior::None };
        let learner = QLearner::new(features, actions, settings, prior)?;
        let shaped = |learner, bonus: Box<dyn Bonus>| Box::new(Shaped { learner, bonus });
        Ok(match self.clone() {
            Self::Guided(guide, _) => Box::new(Guided::new(learner, guide)?),
            Self::Learner(_) => Box::new(learner),
            Self::StateShaping(potential) => {
                shaped(learner, Box::new(StateShaping::new(potential)?))
            }
            Self::GoalDistance(goals) => shaped(learner, Box::new(GoalBonus::potential(goals))),
            Self::Manhattan(goals) => shaped(learner, Box::new(GoalBonus::penalty(goals))),
            Self::DShape(goals, variant) => {
                Box::new(DShape::new(learner, experiment.dimensions(), goals, variant)?)
            }
            Self::Imitation(tree) => Box::new(tree),
            Self::ExtraAction(tree) => Box::new(ExtraAction::new(learner, tree)),
            Self::Reuse(tree) => Box::new(Reuse::new(learner, tree)),
            Self::Custom(make) => make()?,
        })
    }
}
