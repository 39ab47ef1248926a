//! One frame: a line of status, the picture, and two lines of keys.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget, Wrap};

use super::session::{Phase, Session};
use super::{Button, Playable, Size, picture};

const LEAST_COLUMNS: u16 = 60;
const LEAST_ROWS: u16 = 16;

/// Whether a task can be seen in `area`. An empty one is a terminal that does not know its size.
pub(super) fn fits(area: Rect) -> bool {
    area.is_empty() || area.width >= LEAST_COLUMNS && area.height >= LEAST_ROWS
}

impl<T: Playable> Widget for &Session<'_, T> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        if area.is_empty() || !fits(area) {
            let message = format!(
                "Paused: make the terminal {LEAST_COLUMNS} × {LEAST_ROWS}, or quit with q."
            );
            return Paragraph::new(message).wrap(Wrap { trim: true }).render(area, buffer);
        }
        let line = Constraint::Length(1);
        let [status, scene, buttons, commands] =
            Layout::vertical([line, Constraint::Fill(1), line, line]).areas(area);
        let task = self.runner.environment();

        self.status().render(status, buffer);
        picture::render(task.paint(&self.state, Size::of(scene)), scene, buffer);
        let caption = Rect { height: 1, ..scene };
        label(task.describe(&self.state)).render(caption, buffer);
        if let Some(banner) = self.banner() {
            label(banner).bold().centered().render(Rect { y: scene.y + 3, ..caption }, buffer);
        }
        if self.agent.is_none() {
            let keys = task.buttons().iter().map(|&(button, effect)| (button.key(), effect));
            legend(keys).render(buttons, buffer);
        }
        self.commands().render(commands, buffer);
    }
}

impl<T: Playable> Session<'_, T> {
    fn status(&self) -> Line<'_> {
        let episode = self.returns.len() + usize::from(self.phase != Phase::Over);
        let mut text = format!(
            "  episode {episode}/{}  step {}  return {}",
            self.episodes,
            self.steps,
            rounded(self.total)
        );
        if let Some(last) = self.returns[..episode - 1].last() {
            text += &format!("  (last {})", rounded(*last));
        }
        Line::from(vec![" ".into(), self.runner.environment().spec().name().bold(), text.into()])
    }

    fn banner(&self) -> Option<String> {
        match self.phase {
            Phase::Ready if !self.clock.stepwise => {
                Some(match self.runner.environment().buttons()[0].0 {
                    Button::Number(_) => "Press a number to start".into(),
                    _ => "Press ← or → to start".into(),
                })
            }
            Phase::Over => Some(format!("Episode over, with a return of {}", rounded(self.total))),
            _ => None,
        }
    }

    fn commands(&self) -> Line<'static> {
        let quit = ("q", if self.agent.is_some() { "quit" } else { "save and quit" });
        if self.clock.stepwise {
            legend([quit, ("p", "start the clock"), ("enter", "one more step")])
        } else {
            let decimals = usize::from(self.clock.speed < 10.0);
            let speed = format!("{:.decimals$} steps a second", self.clock.speed);
            legend([quit, ("p", "pause and step"), ("+ -", &speed)])
        }
    }
}

fn rounded(total: f64) -> f64 {
    (total * 100.0).round() / 100.0
}

/// Words that can be read over any picture.
fn label(text: String) -> Line<'static> {
    Span::from(format!(" {text} ")).fg(picture::WHITE).bg(picture::NIGHT).into()
}

fn legend<'a>(keys: impl IntoIterator<Item = (&'a str, &'a str)>) -> Line<'static> {
    let entry = |(key, effect)| [format!(" {key} ").bold(), format!("{effect} ").dim()];
    keys.into_iter().flat_map(entry).collect()
}

#[cfg(test)]
mod tests {
    use demoshape::environments::platformer::Platformer;
    use demoshape::environments::{Acrobot, CartPole, Cliffwalk, Gridworld, MountainCar};

    use super::super::Pace;
    use super::*;

    fn frame(task: impl Playable, width: u16, height: u16) -> Buffer {
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
        let mut session = Session::new(task, None, 0, 1, Pace::default());
        (0..20).for_each(|_| session.step(&mut |_, _| {}));
        session.render(buffer.area, &mut buffer);
        buffer
    }

    fn text(buffer: &Buffer) -> String {
        buffer.content.iter().map(|cell| cell.symbol()).collect()
    }

    fn shows_the_player_and_every_key<T: Playable + Clone>(task: T) {
        for (width, height) in [(LEAST_COLUMNS, LEAST_ROWS), (80, 24), (61, 90), (301, 71)] {
            let frame = frame(task.clone(), width, height);
            let seen =
                frame.content.iter().any(|cell| [cell.fg, cell.bg].contains(&picture::PLAYER));
            assert!(seen, "{} at {width} × {height}", task.spec().name());
            for (button, effect) in task.buttons() {
                assert!(text(&frame).contains(&format!("{} {effect}", button.key())));
            }
        }
    }

    #[test]
    fn every_task_shows_its_player_and_keys_at_any_size() {
        shows_the_player_and_every_key(Cliffwalk::new(2).unwrap());
        shows_the_player_and_every_key(Cliffwalk::new(Cliffwalk::MAX_SIZE).unwrap());
        shows_the_player_and_every_key(Gridworld::open(2).unwrap());
        shows_the_player_and_every_key(Gridworld::open(300).unwrap());
        shows_the_player_and_every_key(CartPole::new());
        shows_the_player_and_every_key(MountainCar::new());
        shows_the_player_and_every_key(Acrobot::new());
        shows_the_player_and_every_key(Platformer::new());
    }

    #[test]
    fn a_small_terminal_is_told_the_size_that_it_needs() {
        assert!(text(&frame(CartPole::new(), 59, 24)).contains("60 × 16"));
        assert_eq!(text(&frame(CartPole::new(), 0, 0)), "");
    }
}
