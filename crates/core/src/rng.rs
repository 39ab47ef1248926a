use std::convert::Infallible;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng as _, RngExt, SeedableRng, TryRng};

/// The source of all randomness: xoshiro256++, which gives the same numbers on every platform.
///
/// It is also a `rand` generator, so `rand`'s distributions accept it.
#[derive(Clone, Debug)]
pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// The generator that `seed` fixes.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// The seed of the `index`th independent stream under `seed`.
    pub fn derive(seed: u64, index: u64) -> u64 {
        Self::new(Self::new(seed).bits() ^ index).bits()
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A uniform number from `low` up to `high`.
    #[inline]
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    /// True with the given probability.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random::<f64>() < probability
    }

    /// A uniform whole number under `count`.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        // The bias, count / 2⁶⁴, is too small to pay a rejection loop for.
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }
}

impl TryRng for Rng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}
