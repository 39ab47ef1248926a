//! The buttons, and their numbering as actions.

/// Left or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Towards the start.
    Left = -1,
    /// Towards the finish.
    Right = 1,
}

impl Side {
    pub(super) fn sign(self) -> f64 {
        f64::from(self as i8)
    }

    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// The buttons that are held during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    /// Where to steer.
    pub direction: Option<Side>,
    /// A fresh press jumps, and holding it jumps higher.
    pub jump: bool,
    /// Holding it doubles the speed, and a fresh press throws a fireball in [`Fire`](super::Mode)
    /// mode.
    pub run: bool,
}

impl Controls {
    pub(super) const COUNT: usize = 12;

    /// The action: direction (0 none, 1 left, 2 right) + 3·jump + 6·run.
    pub const fn action(self) -> usize {
        let direction = match self.direction {
            None => 0,
            Some(Side::Left) => 1,
            Some(Side::Right) => 2,
        };
        direction + 3 * self.jump as usize + 6 * self.run as usize
    }

    pub(super) fn from_action(action: usize) -> Self {
        let direction = [None, Some(Side::Left), Some(Side::Right)][action % 3];
        Self { direction, jump: action % 6 >= 3, run: action >= 6 }
    }
}
