//! The classic control tasks.

use demoshape::environments::{Acrobot, CartPole, MountainCar};

use super::action_of;
use crate::play::picture::{
    DANGER, EARTH, GOAL, GRASS, NIGHT, PLAYER, Plane, STONE, WHITE, distance,
};
use crate::play::{Button, Color, Keyboard, Playable, Size};

/// The middle one of three actions, which does nothing.
const IDLE: usize = 1;

impl Playable for CartPole {
    fn speed(&self) -> f64 {
        25.0
    }

    fn takes_turns(&self) -> bool {
        true
    }

    fn buttons(&self) -> &[(Button, &str)] {
        &[(Button::Left, "push left"), (Button::Right, "push right")]
    }

    fn action(&self, _: &[f64], keyboard: &Keyboard) -> Option<usize> {
        action_of(keyboard, self.buttons())
    }

    fn paint(&self, state: &[f64], size: Size) -> impl Fn(i32, i32) -> Color {
        let plane = Plane::new(size, [0.0, 1.0], [5.8, 3.0]);
        let (cart, angle) = (state[0], state[2]);
        // Twice its true length, so that a small tilt can be seen.
        let tip = [cart + 2.0 * angle.sin(), 2.0 * angle.cos()];
        move |x, y| {
            let point @ [x, y] = plane.point(x, y);
            if (x - cart).abs() < 0.35 && y.abs() < 0.15 {
                PLAYER
            } else if y < -0.15 && y > -0.15 - 2.0 * plane.pixel {
                if x.abs() < 2.4 { STONE } else { DANGER }
            } else {
                plane.rod(point, [cart, 0.0], tip, 0.06).unwrap_or(NIGHT)
            }
        }
    }

    fn describe(&self, state: &[f64]) -> String {
        let [angle, spin] = [state[2], state[3]].map(f64::to_degrees);
        format!(
            "cart {:+.2} m, {:+.2} m/s; pole {angle:+.1}° of 12°, {spin:+.0}°/s",
            state[0], state[1]
        )
    }
}

impl Playable for MountainCar {
    fn speed(&self) -> f64 {
        20.0
    }

    fn takes_turns(&self) -> bool {
        false
    }

    fn buttons(&self) -> &[(Button, &str)] {
        &[(Button::Left, "push left"), (Button::Down, "coast"), (Button::Right, "push right")]
    }

    fn action(&self, _: &[f64], keyboard: &Keyboard) -> Option<usize> {
        action_of(keyboard, self.buttons()).or(Some(IDLE))
    }

    fn paint(&self, state: &[f64], size: Size) -> impl Fn(i32, i32) -> Color {
        const FLAG: f64 = 0.5;
        let plane = Plane::new(size, [-0.3, 0.08], [2.0, 1.0]);
        let road = |x: f64| 0.3 * (3.0 * x).sin();
        let car = state[0];
        let (sin, cos) = (0.9 * (3.0 * car).cos()).atan().sin_cos();
        move |x, y| {
            let [x, y] = plane.point(x, y);
            let (right, up) = (x - car, y - road(car));
            let on_car @ [along, above] = [(right * cos + up * sin).abs(), up * cos - right * sin];
            let (past_flag, up_flag) = (x - FLAG, y - road(FLAG));
            match road(x) - y {
                _ if distance(on_car, [0.06, 0.025]) < 0.03 => WHITE,
                _ if along < 0.11 && (0.04..0.11).contains(&above) => PLAYER,
                0.05.. => EARTH,
                0.0.. => GRASS,
                _ if (0.0..plane.pixel).contains(&past_flag) && up_flag < 0.2 => WHITE,
                _ if past_flag > 0.0 && (up_flag - 0.15).abs() < 0.06 - 0.4 * past_flag => GOAL,
                _ => NIGHT,
            }
        }
    }

    fn describe(&self, state: &[f64]) -> String {
        format!("position {:+.2}, velocity {:+.3}; swing up to the flag", state[0], state[1])
    }
}

impl Playable for Acrobot {
    fn speed(&self) -> f64 {
        5.0
    }

    fn takes_turns(&self) -> bool {
        false
    }

    fn buttons(&self) -> &[(Button, &str)] {
        &[(Button::Left, "clockwise"), (Button::Down, "rest"), (Button::Right, "anticlockwise")]
    }

    fn action(&self, _: &[f64], keyboard: &Keyboard) -> Option<usize> {
        action_of(keyboard, self.buttons()).or(Some(IDLE))
    }

    fn paint(&self, state: &[f64], size: Size) -> impl Fn(i32, i32) -> Color {
        let plane = Plane::new(size, [0.0, 0.0], [4.5, 4.5]);
        let [elbow, tip] = joints(state);
        move |x, y| {
            let point = plane.point(x, y);
            let joint = [([0.0; 2], STONE), (elbow, PLAYER), (tip, GOAL)]
                .into_iter()
                .find(|&(centre, _)| distance(point, centre) < 0.18);
            let on_line = (0.0..plane.pixel).contains(&(point[1] - 1.0)) && x % 4 < 2;
            (joint.map(|(_, color)| color))
                .or(plane.rod(point, [0.0; 2], elbow, 0.09))
                .or(plane.rod(point, elbow, tip, 0.09))
                .unwrap_or(if on_line { GOAL } else { NIGHT })
        }
    }

    fn describe(&self, state: &[f64]) -> String {
        format!("height {:+.2}; swing the tip over the line", joints(state)[1][1])
    }
}

/// An acrobot's elbow and tip, from its pivot.
fn joints(state: &[f64]) -> [[f64; 2]; 2] {
    let upper = state[1].atan2(state[0]);
    let lower = upper + state[3].atan2(state[2]);
    let elbow = [upper.sin(), -upper.cos()];
    [elbow, [elbow[0] + lower.sin(), elbow[1] - lower.cos()]]
}
