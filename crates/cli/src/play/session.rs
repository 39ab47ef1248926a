//! The loop of play: keys in, steps taken, frames out.

use std::time::{Duration, Instant};

use demoshape::{Agent, Policy, Rng, Runner, Transition};
use ratatui::crossterm::event::KeyEvent;

use super::keyboard::Command;
use super::pace::Clock;
use super::screen::{Screen, Stop};
use super::{Keyboard, Pace, Playable, view};

/// The least time between two frames.
const FRAME: Duration = Duration::from_millis(15);
/// The most: only drawing notices a new size or a lost terminal.
const IDLE: Duration = Duration::from_millis(100);
/// For how many ticks the end of an episode stays on screen, up to a second.
const CURTAIN: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// The clock waits for the person's first key.
    Ready,
    Playing,
    /// The last state of an episode is on show.
    Over,
}

pub(super) struct Session<'a, T> {
    pub(super) runner: Runner<T>,
    /// Who plays, unless it is the person at the keyboard.
    pub(super) agent: Option<&'a mut dyn Agent>,
    pub(super) episodes: usize,
    pub(super) clock: Clock,
    pub(super) keyboard: Keyboard,
    pub(super) phase: Phase,
    /// The state on screen, with the steps and the return that led to it.
    pub(super) state: Vec<f64>,
    pub(super) steps: usize,
    pub(super) total: f64,
    /// The returns of the episodes that have ended.
    pub(super) returns: Vec<f64>,
}

impl<'a, T: Playable> Session<'a, T> {
    pub(super) fn new(
        task: T,
        agent: Option<&'a mut dyn Agent>,
        seed: u64,
        episodes: usize,
        pace: Pace,
    ) -> Self {
        let usual = Clock { speed: task.speed(), stepwise: task.takes_turns() && agent.is_none() };
        let mut session = Self {
            runner: Runner::new(task, seed),
            agent,
            episodes,
            clock: Clock::new(pace, usual),
            keyboard: Keyboard::default(),
            phase: Phase::Ready,
            state: Vec::new(),
            steps: 0,
            total: 0.0,
            returns: Vec::new(),
        };
        session.begin_episode();
        session
    }

    /// Plays to the end, hands each step to `keep` with its episode's seed, and gives the returns.
    pub(super) fn run(
        mut self,
        mut screen: Screen,
        mut keep: impl FnMut(&Transition<'_>, u64),
    ) -> Vec<f64> {
        while self.returns.len() < self.episodes && self.episode(&mut screen, &mut keep).is_ok() {
            self.begin_episode();
        }
        self.returns
    }

    fn begin_episode(&mut self) {
        self.state = self.runner.state().into();
        (self.steps, self.total) = (0, 0.0);
        self.phase = if self.agent.is_some() { Phase::Playing } else { Phase::Ready };
        self.keyboard.clear();
    }

    fn episode(
        &mut self,
        screen: &mut Screen,
        keep: &mut impl FnMut(&Transition<'_>, u64),
    ) -> Result<(), Stop> {
        let mut visible = view::fits(screen.draw(&*self)?);
        let (mut drawn, mut stepped) = (Instant::now(), Instant::now());
        let mut changed = false;
        while self.phase != Phase::Over {
            if drawn.elapsed() >= if changed { FRAME } else { IDLE } {
                visible = view::fits(screen.draw(&*self)?);
                (drawn, changed) = (Instant::now(), false);
            }
            let ticking = self.phase == Phase::Playing && !self.clock.stepwise && visible;
            let due = stepped + self.clock.period();
            let frame = drawn + if changed { FRAME } else { IDLE };
            let wake = if ticking { due.min(frame) } else { frame };

            let key = screen.key(wake.saturating_duration_since(Instant::now()))?;
            let asked = key.map_or(Ok(false), |key| self.press(key))?;
            let now = Instant::now();
            let ticked = ticking && now >= due;
            if ticked {
                // Small delays are made up for, but a stall must not end in a burst of steps.
                stepped = if now - due < FRAME { due } else { now };
            }
            if asked && visible || ticked {
                self.step(keep);
            }
            changed |= key.is_some() || ticked;
        }
        if self.clock.stepwise { Ok(()) } else { self.linger(screen) }
    }

    /// Shows how an episode ended, which also gives the person time to let go of the keys.
    fn linger(&mut self, screen: &mut Screen) -> Result<(), Stop> {
        screen.draw(&*self)?;
        let end = Instant::now() + (self.clock.period() * CURTAIN).min(Duration::from_secs(1));
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            if let Some(key) = screen.key(left)? {
                self.press(key)?;
            }
        }
        Ok(())
    }

    /// Obeys a key, and says whether it asks for a step.
    fn press(&mut self, key: KeyEvent) -> Result<bool, Stop> {
        let Some(command) = Command::of(key) else { return Ok(false) };
        if let Command::Button(button) = command {
            let buttons = self.runner.environment().buttons();
            if self.agent.is_none() && buttons.iter().all(|&(used, _)| used != button) {
                return Ok(false);
            }
            self.keyboard.note(button, key.kind);
        }
        match command {
            _ if key.is_release() => {}
            Command::Quit => return Err(Stop),
            Command::Pause => self.clock.stepwise ^= key.is_press(),
            Command::Faster => self.clock.scale(1.25),
            Command::Slower => self.clock.scale(0.8),
            Command::Button(_) | Command::Step => {
                if self.phase == Phase::Ready {
                    self.phase = Phase::Playing;
                }
                return Ok(self.clock.stepwise);
            }
        }
        Ok(false)
    }

    pub(super) fn step(&mut self, keep: &mut impl FnMut(&Transition<'_>, u64)) {
        self.keyboard.stepwise = self.clock.stepwise;
        let seed = self.runner.episode_seed();
        let transition = match &mut self.agent {
            Some(agent) => self.runner.step(*agent),
            None => match self.runner.environment().action(&self.state, &self.keyboard) {
                Some(action) => self.runner.step(&mut Policy(|_: &[f64], _: &mut Rng| action)),
                None => return,
            },
        };
        keep(&transition, seed);
        self.keyboard.step();
        self.state.copy_from_slice(transition.next);
        self.steps += 1;
        self.total += transition.reward;
        if transition.status.ends_episode() {
            self.returns.push(self.total);
            self.phase = Phase::Over;
        }
    }
}

#[cfg(test)]
mod tests {
    use demoshape::environments::{Cliffwalk, Gridworld, MountainCar};
    use ratatui::crossterm::event::KeyCode;

    use super::*;

    /// The actions that typing `keys` takes, with no tick of the clock.
    fn actions(task: impl Playable, keys: &str) -> Vec<usize> {
        let mut session = Session::new(task, None, 0, 1, Pace::default());
        let mut actions = Vec::new();
        for key in keys.chars() {
            match session.press(KeyCode::Char(key).into()) {
                Ok(true) => session.step(&mut |step, _| actions.push(step.action)),
                Ok(false) => {}
                Err(Stop) => break,
            }
        }
        actions
    }

    #[test]
    fn each_key_takes_one_step_until_the_person_quits() {
        assert_eq!(actions(Gridworld::open(9).unwrap(), "wsaD.qw"), [0, 1, 2, 3, 3]);
    }

    #[test]
    fn keys_that_the_task_does_not_use_take_no_step() {
        assert_eq!(actions(Cliffwalk::new(9).unwrap(), ".dwx+7a"), [1, 0]);
    }

    #[test]
    fn keys_take_steps_only_while_the_clock_is_paused() {
        assert_eq!(actions(MountainCar::new(), "ddp.sapd"), [2, 1, 0]);
    }
}
