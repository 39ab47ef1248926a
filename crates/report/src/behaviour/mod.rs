//! Where the recording went and where the agent goes, and what the agent does otherwise.

mod bins;
mod changes;
mod figures;
mod play;
#[cfg(test)]
mod tests;

use demoshape_core::Kind;
use demoshape_experiments::{Builtin, Comparison, Experiment, Result};

use crate::page::{Section, plural};
use crate::plane::Plane;
use bins::Bins;
use figures::Player;
use play::{Trained, Visit, sample};

/// The most dimensions that get a histogram.
const MOST_SHOWN: usize = 6;

/// As much as there is to show: an outside learner leaves no agent, and a recording may have no
/// discrete actions. The agent is trained again, for `most` steps at most.
pub(crate) fn sections(
    experiment: &Experiment,
    comparison: &Comparison,
    most: u64,
) -> Result<Vec<Section>> {
    let (recording, mut trained) =
        (experiment.demonstrations(), Trained::new(experiment, comparison, most)?);
    let mut recorded = sample(recording);
    if let Some(trained) = &mut trained {
        trained.review(&mut recorded);
    }
    let played = trained.as_ref().map(|trained| sample(&trained.play)).unwrap_or_default();

    let mut players = Vec::new();
    if !recorded.is_empty() {
        players.push(Player {
            name: "the recording",
            is_recording: true,
            play: recording,
            visits: &recorded,
        });
    }
    if let Some(Trained { run, play, .. }) = &trained {
        players.push(Player { name: &run.method, is_recording: false, play, visits: &played });
    }
    let bins = |(index, dimension)| Bins::new(index, dimension, &[&recorded, &played]);
    let dimensions = ranked(experiment.dimensions().iter().enumerate().filter_map(bins), &players);

    let mut sections = Vec::new();
    if !dimensions.is_empty() {
        let shown = &dimensions[..dimensions.len().min(MOST_SHOWN)];
        let mut caption = "How the states are spread along each dimension.".to_owned();
        if shown.len() < dimensions.len() {
            let which =
                if players.len() == 2 { "those where they differ most" } else { "the first" };
            caption += &format!(" Of {} that vary, these are {which}.", dimensions.len());
        }
        let paths = plane(experiment, &dimensions).map(|plane| figures::paths(&plane, &players));
        sections.push(Section {
            paragraphs: vec![introduction(trained.as_ref())],
            figures: paths
                .into_iter()
                .chain([figures::spread(shown, &players, &caption)])
                .collect(),
            ..Section::titled(match (recorded.is_empty(), &trained) {
                (true, _) => "Where the agent goes",
                (false, None) => "Where the recording went",
                (false, Some(_)) => "Where the recording went, and where the agent goes",
            })
        });
    }
    sections.extend(trained.as_ref().and_then(|_| otherwise(&recorded, &dimensions)));
    Ok(sections)
}

fn introduction(trained: Option<&Trained<'_>>) -> String {
    let Some(Trained { run, steps, play, .. }) = trained else {
        return "The learners are your own, so there is no agent here to set beside it.".into();
    };
    let point = match run.steps_to_target {
        _ if run.training_steps == 0 => "which needs no training".into(),
        Some(met) if met == *steps => {
            format!("when it met the target after {}", plural(met, "step"))
        }
        _ if *steps == run.training_steps => format!("after all its {}", plural(*steps, "step")),
        _ => format!("after only its first {}", plural(*steps, "step")),
    };
    let episodes = plural(play.episodes().len() as u64, "greedy episode");
    format!(
        "The agent is the middle run of {} (seed {}), {point}. It plays {episodes}.",
        run.method, run.seed
    )
}

/// With those first along which two players differ most, by total variation.
fn ranked<'a>(dimensions: impl Iterator<Item = Bins<'a>>, players: &[Player<'_>]) -> Vec<Bins<'a>> {
    let difference = |bins: &Bins<'_>| {
        let [a, b] = players else { return 0.0 };
        let [a, b] = [a, b].map(|player| player.shares(bins, player.visits));
        a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>()
    };
    let mut ranked: Vec<_> = dimensions.map(|bins| (difference(&bins), bins)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().map(|(_, bins)| bins).collect()
}

/// A gridworld's map, or the first two dimensions along which a path means something.
fn plane<'a>(experiment: &'a Experiment, dimensions: &[Bins<'_>]) -> Option<Plane<'a>> {
    if let Some(Builtin::Gridworld(_)) = experiment.task().builtin() {
        return Plane::of(experiment);
    }
    let mut ordered =
        dimensions.iter().filter(|bins| bins.dimension.kind != Kind::Label && bins.count > 2);
    let mut sides = [ordered.next()?, ordered.next()?].map(|bins| (bins.index, bins.ends));
    sides.sort_by_key(|side| side.0);
    Some(Plane::across(experiment, sides))
}

fn otherwise(recorded: &[Visit<'_>], dimensions: &[Bins<'_>]) -> Option<Section> {
    let asked = recorded.iter().filter(|visit| visit.action.is_some()).count();
    let changed = recorded.iter().filter(|visit| visit.instead.is_some()).count();
    let text = format!(
        "Put in {}, the agent acts otherwise in {} of them. Two actions may be equally good, and \
         it may have learned little about states that it no longer visits. Actions count from 0.",
        plural(asked as u64, "recorded state"),
        changes::percent(changed as f64, asked as f64),
    );
    (asked > 0).then(|| Section {
        paragraphs: vec![text],
        table: changes::table(recorded, dimensions),
        ..Section::titled("What the agent does otherwise")
    })
}
