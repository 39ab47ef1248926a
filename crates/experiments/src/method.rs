use std::fmt;
use std::str::FromStr;

use demoshape_demonstrations::Demonstrations;

use crate::{Error, Result};

macro_rules! methods {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A built-in way of learning, with or without demonstrations.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Method {
            $($(#[$doc])* $variant,)*
        }

        impl Method {
            /// Every method.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that users type.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

methods! {
    /// Q starts from the demonstrations' progress and advice, with nothing to tune.
    Guided = "guided",
    /// Q starts from the similarity to demonstrated pairs (Brys et al.).
    Similarity = "similarity",
    /// The same potential as a shaping reward.
    SimilarityReward = "similarity-reward",
    /// Shaping by the similarity to demonstrated states.
    SimilarityState = "similarity-state",
    /// D-Shape (Wang, Warnell and Stone).
    DShape = "d-shape",
    /// D-Shape without hindsight relabelling.
    DShapeNoRelabel = "d-shape-no-relabel",
    /// D-Shape's potential alone.
    GoalDistance = "goal-distance",
    /// D-Shape's augmented state alone.
    Ridm = "ridm",
    /// A penalty for the distance to the demonstration, which can change the optimal policy.
    Manhattan = "manhattan",
    /// Q starts higher for the decision tree's action.
    HatBonus = "hat-bonus",
    /// One more action: do what the tree says.
    HatExtraAction = "hat-extra-action",
    /// Follow the tree, less often each episode.
    HatReuse = "hat-reuse",
    /// The decision tree alone, with no learning.
    Imitation = "imitation",
    /// Q(λ) without demonstrations.
    Plain = "plain",
}

impl Method {
    /// What these demonstrations lack for this method, if anything.
    fn misses(self, demonstrations: &Demonstrations) -> Option<&'static str> {
        use Method::*;
        match self {
            Similarity | SimilarityReward | HatBonus | HatExtraAction | HatReuse | Imitation
                if !demonstrations.has_actions() =>
            {
                Some("actions, but the demonstration has only states")
            }
            DShape | DShapeNoRelabel | GoalDistance | Ridm | Manhattan
                if !demonstrations.is_ordered() =>
            {
                Some("trajectories, but the demonstration is unordered pairs")
            }
            Guided if !demonstrations.is_ordered() && !demonstrations.has_actions() => {
                Some("trajectories or actions, but the demonstration is unordered states")
            }
            _ => None,
        }
    }

    /// Whether it can learn from these demonstrations.
    pub fn fits(self, demonstrations: &Demonstrations) -> bool {
        self.misses(demonstrations).is_none()
    }

    pub(crate) fn check_fits(self, demonstrations: &Demonstrations) -> Result<()> {
        let Some(needs) = self.misses(demonstrations) else { return Ok(()) };
        let fitting: Vec<_> =
            Self::ALL.iter().filter(|it| it.fits(demonstrations)).map(|it| it.name()).collect();
        Err(Error::Unsuited { method: self.name().into(), needs, fitting: fitting.join(", ") })
    }

    /// `guided`, the papers' method that suits these demonstrations, and the two baselines.
    pub(crate) fn defaults(demonstrations: &Demonstrations) -> Vec<String> {
        let paper = [Self::Similarity, Self::DShape, Self::SimilarityState]
            .into_iter()
            .find(|it| it.fits(demonstrations));
        let methods = [Self::Guided].into_iter().chain(paper).chain([Self::Imitation, Self::Plain]);
        methods.filter(|it| it.fits(demonstrations)).map(|it| it.name().into()).collect()
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL
            .iter()
            .copied()
            .find(|method| method.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            Error::unknown(
                "method",
                name,
                &Self::ALL.iter().map(|it| it.name()).collect::<Vec<_>>(),
            )
        })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
