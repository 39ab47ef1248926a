//! How fast a task is played.

use std::str::FromStr;
use std::time::Duration;

use super::Error;

pub(super) const SLOWEST: f64 = 0.1;
pub(super) const FASTEST: f64 = 1000.0;

/// The speed at which play begins. The default is the task's own.
///
/// It is parsed from a number of steps a second, where 0 is a step at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pace(Option<f64>);

impl FromStr for Pace {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.parse() {
            Ok(speed @ (0.0 | SLOWEST..=FASTEST)) => Ok(Self(Some(speed))),
            _ => Err(Error::Speed(text.into())),
        }
    }
}

/// The speed as it stands during play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Clock {
    pub(super) speed: f64,
    /// Whether it is stopped, so that each key takes one step.
    pub(super) stepwise: bool,
}

impl Clock {
    /// The clock that `pace` asks for, where the task's own is `usual`.
    pub(super) fn new(pace: Pace, usual: Self) -> Self {
        match pace.0 {
            None => usual,
            Some(0.0) => Self { stepwise: true, ..usual },
            Some(speed) => Self { speed, stepwise: false },
        }
    }

    pub(super) fn scale(&mut self, factor: f64) {
        self.speed = (self.speed * factor).clamp(SLOWEST, FASTEST);
    }

    pub(super) fn period(self) -> Duration {
        Duration::from_secs_f64(self.speed.recip())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speed_of_zero_is_a_step_at_a_time() {
        let usual = Clock { speed: 24.0, stepwise: false };
        let clock = |text: &str| Clock::new(text.parse().unwrap(), usual);
        assert_eq!(clock("0"), Clock { speed: 24.0, stepwise: true });
        assert_eq!(clock("2.5").period(), Duration::from_millis(400));
    }

    #[test]
    fn a_speed_out_of_range_is_refused() {
        for text in ["-1", "1e-300", "1001", "inf", "NaN", "fast", ""] {
            assert!(matches!(text.parse::<Pace>(), Err(Error::Speed(_))), "{text}");
        }
    }
}
