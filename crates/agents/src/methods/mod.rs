//! Our methods. Each is one line of the list here.

mod d_shape;
mod goals;
mod guided;
mod hat;
mod imitation;
mod material;
mod shaped;
mod similarity;
mod start;
mod tree;

use std::fmt;

use demoshape_core::Demonstrations;

pub use d_shape::{DShape, Variant};
pub use goals::{GoalBonus, Goals};
pub use guided::{Guide, Part};
pub use hat::{ExtraAction, Reuse};
pub use imitation::Imitation;
pub use material::{Material, Parameters};
pub use shaped::{Shaped, StateShaping};

use crate::{Error, Prior, Recipe};

macro_rules! methods {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $needs:ident, $build:expr;)*) => {
        /// One of our methods.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum MethodName {
            $($(#[$doc])* $variant,)*
        }

        impl MethodName {
            /// Every method.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that users type.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            fn needs(self) -> Needs {
                [$(Needs::$needs),*][self as usize]
            }

            fn builder(self) -> fn(&Material<'_>, Parameters) -> Result<Recipe, Error> {
                match self {
                    $(Self::$variant => $build,)*
                }
            }
        }
    };
}

methods! {
    /// The recording as experience, and as advice that results can overrule.
    Guided = "guided", OrderOrActions, |from, _| Ok(Recipe::new(Guide::new(from.spec(), from.demonstrations())?));
    /// Q starts from the similarity to demonstrated pairs (Brys et al.).
    Similarity = "similarity", Actions, similarity::initial;
    /// The same potential as a shaping reward.
    SimilarityReward = "similarity-reward", Actions, similarity::added;
    /// Shaping by the similarity to demonstrated states.
    SimilarityState = "similarity-state", States, similarity::of_states;
    /// D-Shape (Wang, Warnell and Stone).
    DShape = "d-shape", Order, |from, with| Variant::Relabelled.method(from, with);
    /// D-Shape without hindsight relabelling.
    DShapeNoRelabel = "d-shape-no-relabel", Order, |from, with| Variant::Shaped.method(from, with);
    /// D-Shape's potential alone.
    GoalDistance = "goal-distance", Order, goals::potential;
    /// D-Shape's augmented state alone.
    Ridm = "ridm", Order, |from, with| Variant::Augmented.method(from, with);
    /// A penalty for the distance to the demonstration, which can change the optimal policy.
    Manhattan = "manhattan", Order, goals::penalty;
    /// Q starts higher for the decision tree's action.
    HatBonus = "hat-bonus", Actions, hat::bonus;
    /// One more action: do what the tree says.
    HatExtraAction = "hat-extra-action", Actions, hat::extra_action;
    /// Follow the tree, less often each episode.
    HatReuse = "hat-reuse", Actions, hat::reuse;
    /// The decision tree alone, with no learning.
    Imitation = "imitation", Actions, |from, _| Ok(Recipe::new(from.tree()?));
    /// The learner without demonstrations.
    Plain = "plain", Nothing, |_, _| Ok(Recipe::new(Prior::None));
}

/// What a method needs the demonstrations to show.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    States,
    Actions,
    Order,
    OrderOrActions,
}

impl Needs {
    /// What `shown` lacks, if anything.
    fn missing_from(self, shown: &Demonstrations) -> Option<&'static str> {
        match self {
            Self::Nothing => None,
            _ if shown.states().is_empty() => Some("demonstrations, but there are none"),
            Self::Actions if !shown.has_actions() => {
                Some("actions, but the demonstration has only states")
            }
            Self::Order if !shown.is_ordered() => {
                Some("trajectories, but the demonstration is unordered pairs")
            }
            Self::OrderOrActions if !shown.is_ordered() && !shown.has_actions() => {
                Some("trajectories or actions, but the demonstration is unordered states")
            }
            _ => None,
        }
    }
}

impl MethodName {
    /// Whether it can learn from these demonstrations.
    pub fn fits(self, demonstrations: &Demonstrations) -> bool {
        self.needs().missing_from(demonstrations).is_none()
    }

    /// The method, built from `material`. Only the papers' methods read the `parameters`.
    pub fn build(self, material: &Material<'_>, parameters: Parameters) -> Result<Recipe, Error> {
        let shown = material.demonstrations();
        let Some(needs) = self.needs().missing_from(shown) else {
            return self.builder()(material, parameters);
        };
        let fitting: Vec<_> =
            Self::ALL.iter().filter(|it| it.fits(shown)).map(|it| it.name()).collect();
        Err(Error::Unsuited { method: self.name(), needs, fitting: fitting.join(", ") })
    }
}

impl fmt::Display for MethodName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
