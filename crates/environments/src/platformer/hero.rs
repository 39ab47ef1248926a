//! The player's character: how the controls move it.

use super::body::{Body, HALF_WIDTH};
use super::level::Level;
use super::{Controls, Side};

/// The upward speed that each count of a jump is worth.
const LIFT: f64 = 1.9;

/// How strong the player is. A hit takes it down a mode, and kills a small player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// 12 pixels high.
    Small,
    /// 24 pixels high, and breaks bricks.
    Large,
    /// Large, and throws fireballs.
    Fire,
}

impl Mode {
    fn height(self) -> f64 {
        if self == Self::Small { 12.0 } else { 24.0 }
    }
}

/// What drives the hero upwards, with the count that is left of it.
#[derive(Clone, Copy, Debug)]
enum Thrust {
    None,
    Jump(u8),
    WallJump(u8),
}

#[derive(Clone, Debug)]
pub(super) struct Hero {
    pub(super) body: Body,
    /// Its body before the last tick.
    pub(super) before: Body,
    pub(super) mode: Mode,
    pub(super) facing: Side,
    pub(super) alive: bool,
    /// The ticks for which it cannot be hurt.
    pub(super) immunity: u8,
    /// Whether it began the last tick on the ground or on a wall, with jump released.
    pub(super) may_jump: bool,
    pub(super) run_released: bool,
    /// The side of the wall that it slides down.
    sliding: Option<Side>,
    thrust: Thrust,
}

impl Hero {
    pub(super) fn new(mode: Mode) -> Self {
        let body = Body::at(32.0, 32.0, mode.height());
        Self {
            body,
            before: body,
            mode,
            facing: Side::Right,
            alive: true,
            immunity: 0,
            may_jump: false,
            run_released: true,
            sliding: None,
            thrust: Thrust::None,
        }
    }

    /// Moves for one tick, and gives the row of the ceiling if it hit one.
    #[inline]
    pub(super) fn tick(&mut self, controls: Controls, level: &Level) -> Option<i32> {
        self.before = self.body;
        self.immunity = self.immunity.saturating_sub(1);
        self.resize(level);
        self.jump(controls.jump);
        self.steer(controls);

        let body = &mut self.body;
        let falling = !body.on_ground && body.vy >= 0.0;
        self.sliding =
            controls.direction.filter(|&side| falling && body.is_against_wall(level, side));
        self.may_jump = (body.on_ground || self.sliding.is_some()) && !controls.jump;
        self.run_released = !controls.run;
        if self.sliding.is_some() {
            body.vy *= 0.5;
        }

        body.move_across(level);
        if body.x < HALF_WIDTH {
            (body.x, body.vx) = (HALF_WIDTH, 0.0);
        }
        let ceiling = body.move_vertically(level);
        if ceiling.is_some() {
            self.thrust = Thrust::None;
        }
        body.vx *= 0.89;
        body.fall(0.85, 3.0);
        ceiling
    }

    /// Takes the height of its mode. Under a low ceiling it stoops until there is room.
    fn resize(&mut self, level: &Level) {
        let resized = Body { height: self.mode.height(), ..self.body };
        if resized.height != self.body.height && resized.fits(level) {
            self.body = resized;
        }
    }

    fn jump(&mut self, held: bool) {
        let fresh = held && self.may_jump;
        let body = &mut self.body;
        self.thrust = match (self.thrust, self.sliding) {
            _ if fresh && body.on_ground => {
                body.vy = -LIFT * 7.0;
                Thrust::Jump(7)
            }
            (_, Some(wall)) if fresh => {
                self.facing = wall.opposite();
                self.kick_off(6)
            }
            (Thrust::WallJump(count @ 1..), _) if !body.on_ground => self.kick_off(count),
            (Thrust::Jump(count @ 1..), _) if held => {
                body.vy = -LIFT * f64::from(count);
                Thrust::Jump(count - 1)
            }
            _ => Thrust::None,
        };
    }

    fn kick_off(&mut self, count: u8) -> Thrust {
        self.body.vx = 6.0 * self.facing.sign();
        self.body.vy = -2.0 * f64::from(count);
        Thrust::WallJump(count - 1)
    }

    fn steer(&mut self, controls: Controls) {
        if let Some(side) = controls.direction {
            self.body.vx += side.sign() * if controls.run { 1.2 } else { 0.6 };
            if !matches!(self.thrust, Thrust::WallJump(_)) {
                self.facing = side;
            }
        }
        if self.body.vx.abs() < 0.5 {
            self.body.vx = 0.0;
        }
    }

    /// Whether touching `other` is a stomp.
    pub(super) fn comes_down_on(&self, other: &Body) -> bool {
        let airborne = !self.body.on_ground || !self.before.on_ground;
        self.body.vy > 0.0 && self.body.y <= other.y && airborne
    }

    pub(super) fn bounce(&mut self) {
        self.thrust = Thrust::Jump(8);
        self.body.vy = -LIFT * 8.0;
        self.body.on_ground = false;
        self.sliding = None;
        self.immunity = 1;
    }

    /// Takes a hit, and says whether it hurt.
    pub(super) fn hit(&mut self) -> bool {
        if self.immunity > 0 {
            return false;
        }
        match self.mode {
            Mode::Fire => self.mode = Mode::Large,
            Mode::Large => self.mode = Mode::Small,
            Mode::Small => self.alive = false,
        }
        self.immunity = 32;
        true
    }
}
