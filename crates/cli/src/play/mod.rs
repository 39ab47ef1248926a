//! Playing a task in the terminal, or watching an agent play it.

mod keyboard;
mod pace;
mod picture;
mod screen;
mod session;
mod tasks;
mod view;

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use demoshape::demonstrations::{Demonstrations, Recorder};
use demoshape::{Agent, Environment};

pub(crate) use keyboard::{Button, Keyboard};
pub(crate) use pace::Pace;
pub(crate) use picture::{Color, Size};
use screen::Screen;
use session::Session;
pub(crate) use tasks::Hosted;

/// A task that can be drawn, and played with the keyboard.
pub(crate) trait Playable: Environment {
    /// Its usual steps a second.
    fn speed(&self) -> f64;

    /// Whether a person plays it a step at a time, unless they ask for a speed.
    fn takes_turns(&self) -> bool;

    /// The buttons that it answers to, and what each does.
    fn buttons(&self) -> &[(Button, &str)];

    /// Refuses a person's play if the buttons do not reach every action.
    fn check_keys(&self) -> Result<(), Error> {
        Ok(())
    }

    /// The action that the keys ask for, or `None` to wait for them.
    fn action(&self, state: &[f64], keyboard: &Keyboard) -> Option<usize>;

    /// Its picture, as the colour of each square pixel, counted from the top left.
    fn paint(&self, state: &[f64], size: Size) -> impl Fn(i32, i32) -> Color;

    /// The state in a few words.
    fn describe(&self, state: &[f64]) -> String;
}

/// Why a task cannot be played or watched.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// The keyboard or the screen is not a terminal.
    #[error(
        "playing and watching need a terminal, and this is not one\n\
         help: run the command in a terminal, without redirecting its input"
    )]
    NoTerminal,
    /// The terminal could not be set up.
    #[error("cannot use the terminal: {0}")]
    Terminal(io::Error),
    /// A speed that is out of range, or is no number.
    #[error(
        "the speed must be from {slowest} to {fastest} steps a second, \
         or 0 for a step at a time, but it is {0:?}",
        slowest = pace::SLOWEST,
        fastest = pace::FASTEST
    )]
    Speed(String),
    /// More actions than number keys.
    #[error(
        "the task has {0} actions, but there are keys for 10\n\
         help: record it in Python, with demoshape.record"
    )]
    TooManyActions(usize),
    /// The person left before their first step.
    #[error("no step was played, so there is nothing to save")]
    NothingPlayed,
    /// What was played makes no demonstrations.
    #[error(transparent)]
    Recording(#[from] demoshape::demonstrations::Error),
}

/// What a person played.
pub(crate) struct Played {
    pub(crate) demonstrations: Demonstrations,
    /// What the task unwound with, if it did. Resume that once the play is saved.
    pub(crate) failure: Option<Box<dyn Any + Send>>,
}

/// Lets a person play up to `episodes` episodes, and returns every step that they took.
///
/// Quitting, a signal or the loss of the terminal ends the play early, and is no error. Signals stay
/// caught afterwards, so that none can stop the caller from saving. Save before printing, since the
/// terminal may be gone.
pub(crate) fn record<T: Playable>(
    environment: T,
    seed: u64,
    episodes: usize,
    pace: Pace,
) -> Result<Played, Error> {
    environment.check_keys()?;
    let mut recorder = None;
    let state_dim = environment.spec().state_dim();
    let (session, screen) =
        (Session::new(environment, None, seed, episodes, pace), Screen::open()?);
    let ended = catch_unwind(AssertUnwindSafe(|| {
        session.run(screen, |step, seed| {
            recorder.get_or_insert_with(|| Recorder::new(state_dim)).push(step, seed);
        })
    }));
    match (recorder, ended.err()) {
        (Some(recorder), failure) => Ok(Played { demonstrations: recorder.finish()?, failure }),
        (None, Some(failure)) => resume_unwind(failure),
        (None, None) => Err(Error::NothingPlayed),
    }
}

/// Shows `agent` playing greedily, and gives the returns of the episodes that were watched to
/// their end.
pub(crate) fn watch<T: Playable>(
    environment: T,
    agent: &mut dyn Agent,
    seed: u64,
    episodes: usize,
    pace: Pace,
) -> Result<Vec<f64>, Error> {
    let session = Session::new(environment, Some(agent), seed, episodes, pace);
    let returns = session.run(Screen::open()?, |_, _| {});
    crate::signals::release();
    Ok(returns)
}
