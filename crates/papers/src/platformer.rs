//! The platformer experiments of Brys et al. (2015).

use demoshape_demonstrations::Demonstrations;
use demoshape_environments::platformer::{Controls, Player, Side};
use demoshape_potentials::state_action_potential;

use super::Options;
use super::brys::{by_trained_agents, lead_over, one_for_each};
use super::suite::{Suite, config};
use demoshape_experiments::MethodName::{
    HatBonus, HatExtraAction, HatReuse, Imitation, Plain, Similarity,
};
use demoshape_experiments::config::DemoConfig;
use demoshape_experiments::text::figure;
use demoshape_experiments::{Comparison, Config, Experiment, MethodName, Recipe, Result};
use demoshape_report::{Page, Policy, Section, curves, dots, returns};

const TASK: &str = "paper-platformer";
const METHODS: [MethodName; 5] = [Similarity, HatBonus, Imitation, HatExtraAction, HatReuse];
const CONTROL: &str = "right-bias";

pub(crate) fn page(suite: &mut Suite<'_>) -> Result<Page> {
    let seeds = suite.pick(20, 3);
    let methods = suite.pick(&METHODS[..], &METHODS[..3]);
    // A recording that cannot be used is refused before anything runs.
    let own = recorded(suite.options, methods, seeds)?;
    let unaided = [unaided(seeds)?];
    let controls = suite.compare("no demonstration", &unaided)?;
    let mut all = Vec::new();
    for player in suite.pick(&Player::ALL[..], &Player::ALL[1..]) {
        let record = |seed| unaided[0].task().record(player.script(), 1, seed);
        let shown: Vec<Demonstrations> = unaided[0].seeds().map(record).collect::<Result<_>>()?;
        let experiments = one_for_each(TASK, methods, &shown, None)?;
        all.push((player.name(), suite.compare(player.name(), &experiments)?));
    }
    if !suite.options.quick {
        let shown = by_trained_agents(suite, TASK, seeds)?;
        all.push((
            "trained",
            suite.compare("trained", &one_for_each(TASK, methods, &shown, None)?)?,
        ));
    }
    let findings: Vec<_> =
        own.iter().flat_map(Experiment::findings).map(ToString::to_string).collect();
    if let Some(own) = own {
        all.push(("yours", suite.compare("your recording", &[own])?));
    }

    let mut sections = vec![overview(&all, &controls)];
    for (demonstrator, comparison) in &all {
        let mut chart = curves(&unaided[0], comparison, Policy::Training);
        chart.lines.extend(curves(&unaided[0], &controls, Policy::Training).lines);
        chart.y_title = "score".into();
        let caption = "The training episodes: interquartile means with 95% bootstrap intervals.";
        let figures = vec![chart.figure(&format!("curves-{demonstrator}"), caption)];
        sections
            .push(Section { figures, ..Section::titled(format!("Demonstrator: {demonstrator}")) });
    }
    Ok(Page {
        title: "Shaping from demonstrations on the platformer (Brys et al. 2015)".into(),
        introduction: format!(
            "Scores: means over {seeds} seeds, with 95% bootstrap intervals. Each seed has its own \
             demonstration of one episode{}. The control {CONTROL} has none: its Q starts at 1 for \
             every action that moves right. {}",
            if suite.options.demo.is_empty() { "" } else { ", but all share your recording" },
            findings.join(" ")
        )
        .trim_end()
        .into(),
        sections,
    })
}

/// The experiment on a user's own recordings, if there are any.
fn recorded(options: &Options, methods: &[MethodName], seeds: usize) -> Result<Option<Experiment>> {
    let Options { demo: paths, actions, columns, .. } = options.clone();
    let demo = DemoConfig { paths: Some(paths), actions, columns, ..DemoConfig::default() };
    let config = Config { demo, ..config(TASK, methods, seeds) };
    (!options.demo.is_empty()).then(|| Experiment::new(config)).transpose()
}

/// `plain`, and a control that knows only which way to go.
fn unaided(seeds: usize) -> Result<Experiment> {
    let mut experiment = Experiment::new(config(TASK, &[Plain], seeds))?;
    add_control(&mut experiment)?;
    Ok(experiment)
}

/// Adds the method whose Q starts at 1 for every action that moves right.
pub(crate) fn add_control(experiment: &mut Experiment) -> Result<()> {
    let spec = experiment.task().spec();
    let rightward = [[false, false], [true, false], [false, true], [true, true]]
        .map(|[jump, run]| Controls { direction: Some(Side::Right), jump, run }.action());
    let bias = state_action_potential(spec.state_dim(), spec.actions(), move |_, action| {
        f64::from(rightward.contains(&action))
    });
    experiment.add(CONTROL, Recipe::of_potential(bias))
}

/// The paper's Figure 4, and its claim.
fn overview(all: &[(&str, Comparison)], controls: &Comparison) -> Section {
    let groups = || all.iter().map(|(name, it)| (*name, it)).chain([("none", controls)]);
    let mut table =
        vec![["demonstrator", "method", "mean score", "final score"].map(String::from).to_vec()];
    for (name, Comparison { summary, .. }) in groups() {
        let level = summary.demonstrator_return.filter(|_| name != "none");
        let mut heading = level.map_or(name.into(), |it| format!("{name} (scores {})", figure(it)));
        for row in summary.table().into_iter().skip(1) {
            table.push([vec![std::mem::take(&mut heading)], row].concat());
        }
    }
    let methods =
        || groups().flat_map(|(name, it)| it.summary.methods.iter().map(move |it| (name, it)));
    let rows: Vec<_> = methods().map(|(group, method)| [group, &method.name]).collect();
    let summaries: Vec<_> = methods().map(|(_, method)| method).collect();
    let caption = "The mean score over all training episodes, and the greedy score after them.";
    Section {
        verdict: Some(verdict(all, controls)),
        table,
        figures: vec![dots("demonstrators", caption, &rows, &returns(summaries.into_iter()))],
        ..Section::titled("Each kind of demonstrator")
    }
}

fn verdict(all: &[(&str, Comparison)], controls: &Comparison) -> String {
    let (mut losses, mut beyond_control) = (Vec::new(), Vec::new());
    for (demonstrator, comparison) in all {
        let runs = [&comparison.runs[..], &controls.runs].concat();
        let rivals = comparison.summary.methods.iter().skip(1).map(|it| &*it.name);
        for rival in rivals.chain([Plain.name()]) {
            for (score, [_, high]) in ["mean", "final"].into_iter().zip(lead_over(rival, &runs)) {
                // The paper leaves imitation out of the mean score, since it does not learn.
                if high < 0.0 && (score, rival) != ("mean", Imitation.name()) {
                    losses.push(format!("{rival} ({demonstrator}, {score} score)"));
                }
            }
        }
        if lead_over(CONTROL, &runs)[0][0] > 0.0 {
            beyond_control.push(demonstrator.to_string());
        }
    }
    let claim = match losses.is_empty() {
        true => "holds: similarity is nowhere behind".into(),
        false => format!("does not hold: similarity is behind {}", losses.join(", ")),
    };
    format!(
        "\"Shaping always outperforms or matches the others\" {claim}. Demonstrators with which its \
         mean score is ahead of {CONTROL}: {}.",
        if beyond_control.is_empty() { "none".into() } else { beyond_control.join(", ") }
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::scoring;

    #[test]
    fn a_recording_may_keep_its_actions_in_a_second_file() {
        let shown = unaided(1).unwrap().demonstrations().first_steps(30);
        let episode = shown.episodes().next().unwrap();
        let folder = tempfile::tempdir().unwrap();
        let [states, actions] = ["seen.csv", "done.csv"].map(|name| folder.path().join(name));
        let line = |state: &[f64]| format!("{state:?}\n").replace(['[', ']', ' '], "");
        let lines = episode.states.chunks(27).take(30).map(line);
        std::fs::write(&states, lines.collect::<String>()).unwrap();
        let lines = episode.actions.unwrap().iter().map(|action| format!("{action}\n"));
        std::fs::write(&actions, lines.collect::<String>()).unwrap();

        let options = Options { demo: vec![states], actions: Some(actions), ..Options::default() };
        let own = recorded(&options, &METHODS, 1).unwrap().unwrap();
        assert_eq!(own.demonstrations().episodes().next().unwrap().actions, episode.actions);
    }

    #[test]
    fn the_control_favours_the_actions_that_move_right() {
        let bias = unaided(1).unwrap().potential(CONTROL).unwrap().unwrap();
        assert_eq!(bias.lookup(&[0.0; 27]).unwrap(), [0.0, 0.0, 1.0].repeat(4));
    }

    #[test]
    fn the_claim_fails_where_a_rival_is_ahead_beyond_the_interval() {
        let controls = scoring(&[("plain", [0.0; 2]), (CONTROL, [50.0; 2])]);
        let judge = |ours, imitation| {
            verdict(
                &[("jumper", scoring(&[("similarity", ours), ("imitation", imitation)]))],
                &controls,
            )
        };
        let matched = judge([100.0; 2], [200.0, 100.5]);
        assert!(matched.contains("holds") && matched.ends_with(": jumper."), "{matched}");
        let beaten = judge([-50.0, 100.0], [0.0, 200.0]);
        let losses = "behind imitation (jumper, final score), plain (jumper, mean score).";
        assert!(beaten.contains(losses) && beaten.ends_with(": none."), "{beaten}");
    }
}
