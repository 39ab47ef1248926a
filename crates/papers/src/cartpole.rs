//! The Cart Pole experiments of Brys et al. (2015).

use demoshape_demonstrations::Demonstrations;

use super::brys::{by_trained_agents, lead_over, one_for_each};
use super::suite::Suite;
use demoshape_experiments::MethodName::{
    HatBonus, HatExtraAction, HatReuse, Imitation, Plain, Similarity, SimilarityReward,
};
use demoshape_experiments::statistics::mean;
use demoshape_experiments::text::{count, figure};
use demoshape_experiments::{Comparison, MethodName, MethodSummary, Result};
use demoshape_report::{Estimate, Line, Lines, Page, Policy, Scale, Section, curves};

const TASK: &str = "paper-cartpole";
const METHODS: [MethodName; 7] =
    [Similarity, HatBonus, Imitation, SimilarityReward, HatExtraAction, HatReuse, Plain];
/// Those that are tried with each length of demonstration.
const VARIED: [MethodName; 3] = [Similarity, HatBonus, Imitation];
const STEPS: usize = 20;

pub(crate) fn page(suite: &mut Suite<'_>) -> Result<Page> {
    let seeds = suite.pick(30, 5);
    let demonstrations = by_trained_agents(suite, TASK, seeds)?;
    let experiments = one_for_each(TASK, &METHODS, &demonstrations, Some(STEPS))?;
    let comparison = suite.compare("learning curves", &experiments)?;

    let mut chart = curves(&experiments[0], &comparison, Policy::Training);
    chart.y_title = "steps balanced".into();
    let caption = "The training episodes: interquartile means with 95% bootstrap intervals.";
    let learning = Section {
        verdict: Some(verdict(&comparison)),
        table: comparison.summary.table(),
        figures: vec![chart.figure("curves", caption)],
        ..Section::titled(format!("Learning from {STEPS} demonstrated steps"))
    };
    let mut lengths: Vec<_> = demonstrations.iter().map(|it| it.steps() as f64).collect();
    Ok(Page {
        title: "Shaping from demonstrations on Cart Pole (Brys et al. 2015)".into(),
        introduction: format!(
            "Steps balanced: means over {seeds} seeds, with 95% bootstrap intervals. Each seed has \
             its own demonstration, from a trained agent. Those agents balanced for {} steps on average.",
            count(mean(&mut lengths))
        ),
        sections: vec![learning, length(suite, &demonstrations, &comparison)?],
    })
}

fn verdict(comparison: &Comparison) -> String {
    let mut groups = [const { Vec::new() }; 3];
    for rival in METHODS.into_iter().filter(|it| ![Similarity, SimilarityReward].contains(it)) {
        let [[low, high], _] = lead_over(rival.name(), &comparison.runs);
        groups[usize::from(low <= 0.0) + usize::from(high < 0.0)].push(rival.to_string());
    }
    let relations = ["ahead of", "not told apart from", "behind"].into_iter().zip(groups);
    let clauses: Vec<_> = relations
        .filter(|(_, rivals)| !rivals.is_empty())
        .map(|(relation, rivals)| format!("{relation} {}", rivals.join(", ")))
        .collect();
    format!("In mean score, similarity is {}.", clauses.join("; "))
}

fn length(
    suite: &mut Suite<'_>,
    demonstrations: &[Demonstrations],
    first: &Comparison,
) -> Result<Section> {
    let lengths = suite.pick(&[1, 2, 5, 10, STEPS, 50, 200, 1_000][..], &[2, STEPS, 200]);
    let methods = VARIED.into_iter().chain([Plain]);
    let mut lines: Vec<_> =
        methods.map(|it| Line { name: it.to_string(), points: Vec::new() }).collect();
    let headings = lines.iter().map(|line| line.name.clone());
    let mut table = vec![["demonstrated steps".into()].into_iter().chain(headings).collect()];
    for &steps in lengths {
        let mut summaries = Vec::new();
        if steps != STEPS {
            let experiments = one_for_each(TASK, &VARIED, demonstrations, Some(steps))?;
            let title = format!("a demonstration of {steps} steps");
            summaries = suite.compare(&title, &experiments)?.summary.methods;
        }
        // What this length does not change has been run already.
        summaries.extend(first.summary.methods.iter().cloned());
        let mut row = vec![count(steps as f64)];
        for line in &mut lines {
            let MethodSummary { mean_return: value, mean_return_interval: interval, .. } =
                *summaries.iter().find(|it| it.name == line.name).expect("every method has run");
            line.points.push((steps as f64, Estimate { value, interval }));
            row.push(format!(
                "{} [{}, {}]",
                figure(value),
                figure(interval[0]),
                figure(interval[1])
            ));
        }
        table.push(row);
    }
    let chart = Lines {
        x_title: "demonstrated steps".into(),
        x_scale: Scale::Log,
        y_title: "mean steps balanced".into(),
        lines,
        levels: Vec::new(),
    };
    let caption = "The mean score over all training episodes, with 95% bootstrap intervals.";
    let figures = vec![chart.figure("length", caption)];
    Ok(Section { table, figures, ..Section::titled("The length of the demonstration") })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::scoring;

    #[test]
    fn the_verdict_sorts_the_rivals_by_their_intervals() {
        let scores = [500.0, 100.0, 500.5, 0.0, 100.0, 100.0, 900.0];
        let methods: Vec<_> =
            METHODS.iter().zip(scores).map(|(it, score)| (it.name(), [score; 2])).collect();
        assert_eq!(
            verdict(&scoring(&methods)),
            "In mean score, similarity is ahead of hat-bonus, hat-extra-action, hat-reuse; \
             not told apart from imitation; behind plain."
        );
    }
}
