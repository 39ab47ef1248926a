//! One file for each command: its arguments, and the calls into the library.

mod audit;
mod compare;
mod convert;
mod eval;
mod inspect;
mod record;
mod reproduce;
mod train;

/// Evaluates `$body` with `$environment` bound to a `$task` that can be drawn: by us if it is built in,
/// or else by the `$host` that has it.
macro_rules! with_playable {
    ($task:expr, $config:expr, $host:expr, $environment:ident => $body:expr) => {{
        use demoshape::experiments::Builtin;
        match $task.builtin().cloned() {
            Some(Builtin::Cliffwalk($environment)) => $body,
            Some(Builtin::Gridworld($environment)) => $body,
            Some(Builtin::CartPole($environment)) => $body,
            Some(Builtin::MountainCar($environment)) => $body,
            Some(Builtin::Acrobot($environment)) => $body,
            Some(Builtin::Platformer($environment)) => $body,
            None => {
                let Some(host) = $host else { anyhow::bail!("only a built-in task can be drawn") };
                let $environment = crate::play::Hosted::new(host.rendered($config)?);
                $body
            }
        }
    }};
}
use with_playable;

/// The most episodes to record or evaluate.
const MOST_EPISODES: i64 = 1_000_000;

/// Turn imperfect demonstrations into reward shaping, and find out whether they help
#[derive(clap::Parser)]
#[command(
    name = "demoshape",
    bin_name = "demoshape",
    version,
    after_help = "Examples:
  demoshape compare mountaincar
  demoshape compare --help"
)]
pub(crate) enum Command {
    Compare(compare::Compare),
    Train(train::Train),
    Eval(eval::Eval),
    Record(record::Record),
    Inspect(inspect::Inspect),
    Convert(convert::Convert),
    Audit(audit::Audit),
    Reproduce(reproduce::Reproduce),
}

impl Command {
    pub(crate) fn run(self, host: Option<&dyn crate::Host>) -> anyhow::Result<()> {
        match self {
            Self::Compare(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Eval(command) => command.run(host),
            Self::Record(command) => command.run(host),
            Self::Inspect(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Audit(command) => command.run(),
            Self::Reproduce(command) => command.run(),
        }
    }
}
