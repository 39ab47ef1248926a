use std::collections::BTreeMap;

use demoshape_core::{Rng, Spec};
use demoshape_neural::{Classifier, Perceptron};
use serde::{Deserialize, Serialize};

use crate::Error;

/// What an agent has learned, as named arrays of numbers. A method adds its own to its learner's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot(BTreeMap<String, Array>);

/// A kind of number that a [`Snapshot`] holds: `f64`, `f32`, `u64` or `u32`.
pub trait Element: Sized {
    #[doc(hidden)]
    fn wrap(values: Vec<Self>) -> Array;
    #[doc(hidden)]
    fn unwrap(array: &Array) -> Option<&[Self]>;
}

macro_rules! arrays {
    ($($variant:ident($element:ty)),*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[allow(unreachable_pub, reason = "only `Element` names it")]
        pub enum Array {
            $($variant(Vec<$element>)),*
        }

        $(impl Element for $element {
            fn wrap(values: Vec<Self>) -> Array {
                Array::$variant(values)
            }

            fn unwrap(array: &Array) -> Option<&[Self]> {
                if let Array::$variant(values) = array { Some(values) } else { None }
            }
        })*
    };
}

arrays!(F64(f64), F32(f32), U64(u64), U32(u32));

impl Snapshot {
    /// The same, with `values` under `name`.
    pub fn with<T: Element>(mut self, name: &str, values: impl IntoIterator<Item = T>) -> Self {
        self.0.insert(name.into(), T::wrap(values.into_iter().collect()));
        self
    }

    /// The values under `name`, or [`Error::Snapshot`] if it has none of this kind.
    pub fn get<T: Element>(&self, name: &str) -> Result<&[T], Error> {
        self.0.get(name).and_then(T::unwrap).ok_or(Error::Snapshot)
    }

    /// The same, if there are just `N` of them.
    pub fn array<T: Element + Copy, const N: usize>(&self, name: &str) -> Result<[T; N], Error> {
        self.get(name)?.try_into().map_err(|_| Error::Snapshot)
    }

    /// The same, if there are `count` of them and all are finite.
    pub fn finite<T>(&self, name: &str, count: usize) -> Result<&[T], Error>
    where
        T: Element + Copy + Into<f64>,
    {
        let values = self.get::<T>(name)?;
        let fits = values.len() == count && values.iter().all(|&value| value.into().is_finite());
        fits.then_some(values).ok_or(Error::Snapshot)
    }

    /// Writes the finite values under `name` into `places`, if there are as many of each.
    pub(crate) fn fill<'a, T: Element + Copy + Into<f64> + 'a>(
        &self,
        name: &str,
        places: impl Iterator<Item = &'a mut T>,
    ) -> Result<(), Error> {
        let places = Vec::from_iter(places);
        let values = self.finite(name, places.len())?;
        places.into_iter().zip(values).for_each(|(place, &value)| *place = value);
        Ok(())
    }

    pub(crate) fn with_classifier(self, classifier: Option<&Classifier>) -> Self {
        let Some(Classifier { inputs, members, .. }) = classifier else { return self };
        self.with("clone.inputs", inputs.numbers())
            .with("clone", members.iter().flat_map(Perceptron::numbers))
    }

    pub(crate) fn classifier(&self, spec: &Spec) -> Result<Option<Classifier>, Error> {
        if !self.0.contains_key("clone") {
            return Ok(None);
        }
        let mut classifier = Classifier::new(spec, &mut Rng::new(0));
        self.fill("clone.inputs", classifier.inputs.numbers_mut())?;
        self.fill("clone", classifier.members.iter_mut().flat_map(Perceptron::numbers_mut))?;
        Ok(Some(classifier))
    }
}
