//! The learner alone, which starts from a prior.

use demoshape_core::Spec;
use demoshape_potentials::Discount;

use crate::{Error, Factory, Method, Prior, Shaping, Trainee};

impl Method for Prior {
    fn agent(&self, spec: &Spec, learners: &Factory, seed: u64) -> Result<Box<dyn Trainee>, Error> {
        Ok(learners.make(spec, self.clone(), seed)?.alone())
    }

    fn shaping(&self, _: Discount) -> Shaping {
        match self {
            Self::None => Shaping::None,
            Self::Initial(potential) | Self::Added(potential) => {
                Shaping::Potential(potential.clone())
            }
        }
    }

    fn reads_the_clock(&self) -> bool {
        false
    }
}
