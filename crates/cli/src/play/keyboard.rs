//! From keys to buttons, whether or not the terminal reports their release.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

/// A control of a task. Several keys may press it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Button {
    /// ← or A.
    Left,
    /// → or D.
    Right,
    /// ↑, W or space.
    Up,
    /// ↓ or S.
    Down,
    /// Z.
    Hop,
    /// X.
    Run,
    /// F.
    Fire,
    /// 0 to 9.
    Number(u8),
}

impl Button {
    /// The key that the screen shows for it.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Left => "←",
            Self::Right => "→",
            Self::Up => "↑",
            Self::Down => "↓",
            Self::Hop => "z",
            Self::Run => "x",
            Self::Fire => "f",
            Self::Number(number) => &"0123456789"[number.into()..=number.into()],
        }
    }
}

/// What a key is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Button(Button),
    Step,
    Pause,
    Faster,
    Slower,
    Quit,
}

impl Command {
    pub(super) fn of(key: KeyEvent) -> Option<Self> {
        let code = match key.code {
            KeyCode::Char(letter) => KeyCode::Char(letter.to_ascii_lowercase()),
            code => code,
        };
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        Some(match code {
            KeyCode::Char('c' | 'd') if control && key.is_press() => Self::Quit,
            KeyCode::Char('q') | KeyCode::Esc => Self::Quit,
            KeyCode::Left | KeyCode::Char('a') => Self::Button(Button::Left),
            KeyCode::Right | KeyCode::Char('d') => Self::Button(Button::Right),
            KeyCode::Up | KeyCode::Char('w' | ' ') => Self::Button(Button::Up),
            KeyCode::Down | KeyCode::Char('s') => Self::Button(Button::Down),
            KeyCode::Char('z') => Self::Button(Button::Hop),
            KeyCode::Char('x') => Self::Button(Button::Run),
            KeyCode::Char('f') => Self::Button(Button::Fire),
            KeyCode::Char(digit @ '0'..='9') => Self::Button(Button::Number(digit as u8 - b'0')),
            KeyCode::Enter | KeyCode::Char('.') => Self::Step,
            KeyCode::Char('p') => Self::Pause,
            KeyCode::Char('+' | '=') => Self::Faster,
            KeyCode::Char('-' | '_') => Self::Slower,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug)]
struct Press {
    button: Button,
    /// The steps taken since.
    age: usize,
    down: bool,
    /// Flips at each press.
    on: bool,
}

/// What has been pressed in this episode.
///
/// Where releases are reported, a button acts while it is held. Elsewhere a held key cannot be told
/// from a tap, and a second key stops the first from repeating, so buttons are *sticky*: each acts
/// until another replaces it. They are sticky too when play goes a step at a time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keyboard {
    /// The last press of each button, oldest first.
    presses: Vec<Press>,
    reports_releases: bool,
    pub(super) stepwise: bool,
}

impl Keyboard {
    /// Whether buttons go on acting once they are let go.
    pub(crate) fn is_sticky(&self) -> bool {
        self.stepwise || !self.reports_releases
    }

    /// Of those `buttons` that are acting, the one that was pressed last.
    pub(crate) fn latest(&self, buttons: &[Button]) -> Option<Button> {
        // A tap that falls between two steps still counts for one.
        let acting = |press: &&Press| self.is_sticky() || press.down || press.age == 0;
        let newest_first = self.presses.iter().rev().filter(acting);
        newest_first.map(|press| press.button).find(|button| buttons.contains(button))
    }

    /// Whether `button` was pressed ahead of one of the last `steps` steps, this one included.
    pub(crate) fn pressed_within(&self, button: Button, steps: usize) -> bool {
        self.presses.iter().any(|press| press.button == button && press.age < steps)
    }

    /// Whether `button` is held or, if buttons are sticky, was switched on by its last press.
    pub(crate) fn is_on(&self, button: Button) -> bool {
        if self.is_sticky() {
            self.presses.iter().any(|press| press.button == button && press.on)
        } else {
            self.latest(&[button]).is_some()
        }
    }

    pub(super) fn note(&mut self, button: Button, kind: KeyEventKind) {
        let index = self.presses.iter().position(|press| press.button == button);
        self.reports_releases |= kind != KeyEventKind::Press;
        match (kind, index) {
            (KeyEventKind::Release, None) => {}
            (KeyEventKind::Release, Some(index)) => self.presses[index].down = false,
            (KeyEventKind::Repeat, Some(_)) => {}
            _ => {
                let was_on = index.is_some_and(|index| self.presses.remove(index).on);
                self.presses.push(Press { button, age: 0, down: true, on: !was_on });
            }
        }
    }

    pub(super) fn step(&mut self) {
        self.presses.iter_mut().for_each(|press| press.age += 1);
    }

    /// Forgets the presses, so that nothing sticks from one episode to the next.
    pub(super) fn clear(&mut self) {
        self.presses.clear();
    }
}

#[cfg(test)]
mod tests {
    use Button::{Left, Right, Run};
    use KeyEventKind::{Press, Release};

    use super::*;

    fn after(events: &[(Button, KeyEventKind)]) -> Keyboard {
        let mut keyboard = Keyboard::default();
        events.iter().for_each(|&(button, kind)| keyboard.note(button, kind));
        keyboard
    }

    #[test]
    fn without_releases_a_direction_sticks_and_run_toggles() {
        let mut keyboard = after(&[(Left, Press), (Right, Press), (Run, Press)]);
        (0..100).for_each(|_| keyboard.step());
        assert_eq!((keyboard.latest(&[Left, Right]), keyboard.is_on(Run)), (Some(Right), true));
        keyboard.note(Run, Press);
        assert!(!keyboard.is_on(Run));
    }

    #[test]
    fn with_releases_a_tap_lasts_one_step_and_gives_way_to_a_held_key() {
        let mut keyboard = after(&[(Left, Press), (Right, Press), (Right, Release)]);
        assert_eq!(keyboard.latest(&[Left, Right]), Some(Right));
        keyboard.step();
        assert_eq!(keyboard.latest(&[Left, Right]), Some(Left));
        keyboard.note(Left, Release);
        assert_eq!(keyboard.latest(&[Left, Right]), None);
    }
}
