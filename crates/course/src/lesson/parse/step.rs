//! Parses one step: its `###` parts, and directives such as `setup` and `goal` blocks.

use setpoint_insight::facts::scripts::SCRIPT_EXTENSION;
use setpoint_insight::goal::{GoalEvaluator, suggestion};

use super::LessonParser;
use super::outline::{FencedBlock, LessonSetting, OutlineItem, OutlineSection};
use crate::lesson::{
    Choice, LessonFile, LessonStep, LinkTarget, StageConfig, StepGoal, StepQuestion, WhyQuery,
};

const DIRECTIVES: [&str; 9] =
    ["setup", "run", "goal", "check", "solution", "file", "stage", "why", "trial"];
/// These are arguments of a known block, because older versions of Setpoint reject an unknown
/// argument. They would show a block with a new name as code, and judge the step without it.
const VARIANTS: [(&str, &str); 3] =
    [("check", "before"), ("solution", "other"), ("solution", "cheat")];
const PARTS: [&str; 5] = ["Predict", "Recall", "Hint", "Explain", "Debrief"];

impl LessonParser {
    /// Parses what comes before the first heading, which counts as the start of the first step.
    pub(super) fn preface(&mut self, items: Vec<OutlineItem>, stage: StageConfig) -> LessonStep {
        let mut step = LessonStep { stage, ..LessonStep::default() };
        for item in items {
            match item {
                OutlineItem::Fence(fence) if ["setup", "file"].contains(&fence.name.as_str()) => {
                    self.apply_directive(&fence, &mut step);
                }
                OutlineItem::Line(_, text) if text.trim().is_empty() => {}
                OutlineItem::Line(line, _) | OutlineItem::Fence(FencedBlock { line, .. }) => {
                    let rule =
                        "only `setup` and `file` blocks may stand before the first `## step`";
                    self.error(line, rule);
                    break;
                }
            }
        }
        step
    }

    pub(super) fn step(&mut self, section: OutlineSection, mut step: LessonStep) -> LessonStep {
        step.line = section.line;
        step.title = section.title;
        let shown = self.extract_directives(section.items, &mut step);
        step.text = self.blocks(shown);
        for OutlineSection { line, title, items, .. } in section.parts {
            let shown = self.extract_directives(items, &mut step);
            match title.as_str() {
                "Predict" | "Recall" if step.question.is_some() => {
                    self.error(line, "a step has one question at most; begin another with `##`");
                }
                "Predict" | "Recall" => {
                    step.question = Some(self.question(line, title == "Predict", shown));
                }
                "Hint" => step.hints.push(self.blocks(shown)),
                "Explain" | "Debrief" => {
                    step.is_debrief |= title == "Debrief";
                    step.explanation.extend(self.blocks(shown));
                }
                _ => {
                    let advice = suggestion(&title, &PARTS);
                    self.error(line, format!("a step has no part `{title}`. {advice}"));
                }
            }
        }
        step.links = std::mem::take(&mut self.links);
        self.validate_step(&step);
        self.validate_trial(&step);
        step
    }

    /// Applies the directive blocks to the step, and returns the remaining items, which are shown.
    fn extract_directives(
        &mut self,
        mut items: Vec<OutlineItem>,
        step: &mut LessonStep,
    ) -> Vec<OutlineItem> {
        for item in &mut items {
            let OutlineItem::Fence(fence) = item else { continue };
            if DIRECTIVES.contains(&fence.name.as_str()) {
                self.apply_directive(fence, step);
                *item = OutlineItem::Line(fence.line, String::new());
            } else if let Some(meant) = setpoint_shell::closest(&fence.name, &DIRECTIVES) {
                let message =
                    format!("there is no block `{}`. Did you mean `{meant}`?", fence.name);
                self.error(fence.line, message);
            }
        }
        items
    }

    fn apply_directive(&mut self, fence: &FencedBlock, step: &mut LessonStep) {
        let FencedBlock { line, name, argument, text } = fence;
        match name.as_str() {
            "file" if argument.is_empty() => {
                self.error(*line, "write the file's name after `file`")
            }
            "file" => {
                step.files.push(LessonFile { name: argument.clone(), text: text.clone() });
                self.files.extend(step.files.last().cloned());
            }
            "trial" => self.trial(fence, step),
            "solution" if argument.ends_with(SCRIPT_EXTENSION) => {
                self.solution_of_trial(fence, step)
            }
            _ if !argument.is_empty() && !VARIANTS.contains(&(name, argument)) => {
                self.error(*line, unexpected_argument(name));
            }
            _ if text.trim().is_empty() => {
                self.error(*line, format!("this `{name}` block is empty"))
            }
            "setup" => step.setups.push(self.script(fence)),
            "solution" if argument == "other" => step.other_solutions.push(self.script(fence)),
            "solution" if argument == "cheat" => step.cheats.push(self.script(fence)),
            "check" if argument == "before" => step.preconditions.extend(self.preconditions(fence)),
            "run" | "solution" => {
                let slot = if name == "run" { &mut step.experiment } else { &mut step.solution };
                if slot.replace(self.script(fence)).is_some() {
                    self.error(*line, format!("a step has one `{name}` block at most"));
                }
            }
            "goal" => step.goals.extend(self.goals(fence)),
            "check" => step.checks.extend(self.goals(fence)),
            "stage" => {
                for (line, text) in fence.lines() {
                    let setting = LessonSetting::parse(line, text).map_err(|error| error.message);
                    self.ok_or_report(
                        line,
                        setting.and_then(|setting| step.stage.set(&setting.key, &setting.value)),
                    );
                }
            }
            _ => {
                let queries =
                    fence.lines().map(|(line, text)| (line, WhyQuery::parse(line, text.trim())));
                step.why_queries
                    .extend(queries.filter_map(|(line, query)| self.ok_or_report(line, query)));
            }
        }
    }

    pub(super) fn goals(&mut self, fence: &FencedBlock) -> Vec<StepGoal> {
        let is_unseen = fence.name == "check" && fence.argument.is_empty();
        let mut goals = Vec::<StepGoal>::new();
        let mut words = None;
        for (line, text) in fence.lines() {
            if let Some(description) = text.trim().strip_prefix('#') {
                let described = words.get_or_insert((line, String::new()));
                described.1.extend([" ", description.trim()]);
            } else if let Some(goal) =
                goals.last_mut().filter(|_| text.starts_with([' ', '\t']) && words.is_none())
            {
                goal.source.extend([" ", text.trim()]);
            } else {
                let (start, description) = words.take().unwrap_or_default();
                if description.trim().is_empty() && !is_unseen {
                    self.error(line, "say this goal in plain words, on a line `# …` above it");
                }
                let description = self.inlines(start, description.trim());
                goals.push(StepGoal { line, description, source: text.trim().into() });
            }
        }
        if let Some((line, _)) = words {
            self.error(line, "no goal follows these words");
        }
        for goal in &goals {
            self.ok_or_report(goal.line, GoalEvaluator::parse(&goal.source, "default"));
        }
        goals
    }

    fn preconditions(&mut self, fence: &FencedBlock) -> Vec<StepGoal> {
        let preconditions = self.goals(fence);
        for precondition in &preconditions {
            if precondition.judge().is_some_and(|judge| judge.needs_history() || judge.needs_copy())
            {
                let rule =
                    "`check before` is about one instant, so it has no history and no `after`";
                self.error(precondition.line, rule);
            }
        }
        preconditions
    }

    fn question(
        &mut self,
        heading: u32,
        is_prediction: bool,
        items: Vec<OutlineItem>,
    ) -> StepQuestion {
        // Each answer is a tuple of its line, whether it is right, its text and its reply.
        let mut asked = Vec::new();
        let mut answers = Vec::<(u32, bool, String, String)>::new();
        for item in items {
            let (line, text) = match &item {
                OutlineItem::Line(line, text) => (*line, text.trim()),
                OutlineItem::Fence(fence) => (fence.line, "```"),
            };
            let is_indented =
                matches!(&item, OutlineItem::Line(_, text) if text.starts_with([' ', '\t']));
            match (parse_checkbox(text), answers.last_mut()) {
                (Some((is_right, text)), _) => {
                    answers.push((line, is_right, text.into(), String::new()))
                }
                (None, None) => asked.push(item),
                _ if text.is_empty() => {}
                (None, Some((_, _, answer, reply))) => match text.strip_prefix('>') {
                    Some(text) => reply.extend(["\n", text.trim()]),
                    None if is_indented && reply.is_empty() => answer.extend(["\n", text]),
                    None if is_indented => reply.extend(["\n", text]),
                    None => self.error(line, "text after the answers belongs under `### Explain`"),
                },
            }
        }
        if answers.len() < 2 || answers.iter().filter(|answer| answer.1).count() != 1 {
            let rule = "a question needs one right answer, `- [x] …`, and a wrong one, `- [ ] …`";
            self.error(heading, rule);
        }
        let text = self.blocks(asked);
        let choice = |(line, is_right, text, reply): (u32, bool, String, String)| {
            if !is_right && reply.trim().is_empty() {
                self.error(line, "a wrong answer needs a reply, on a line `  > …` below it");
            }
            Choice {
                text: self.inlines(line, &text),
                is_right,
                reply: self.inlines(line + 1, reply.trim()),
            }
        };
        StepQuestion { is_prediction, text, choices: answers.into_iter().map(choice).collect() }
    }

    fn validate_step(&mut self, step: &LessonStep) {
        if step.predicts() && step.checks.is_empty() {
            let rule =
                "a prediction needs a `check` block, to prove that its answer is what happens";
            self.error(step.line, rule);
        }
        if let Some(solution) = step.solution.as_ref().filter(|_| step.goals.is_empty()) {
            self.error(solution.line, "this solution has no `goal` block to meet");
        }
        if step.solution.is_none() {
            for script in step.other_solutions.iter().chain(&step.cheats) {
                self.error(script.line, "this block needs a plain `solution` block in its step");
            }
        }
        let StageConfig { panels, controls, .. } = &step.stage;
        for (line, target) in &step.links {
            let (name, shown) = match target {
                LinkTarget::Panel(name) => (name.as_str(), panels),
                LinkTarget::Control(name) => (name.as_str(), controls),
                LinkTarget::Rung(_) => ("ladder", panels),
                LinkTarget::Objects(_) | LinkTarget::Part(_) => ("stage", panels),
                LinkTarget::Web(_) | LinkTarget::Term(_) | LinkTarget::Lesson(_) => continue,
            };
            if !shown.iter().any(|revealed| revealed == name) {
                self.error(*line, format!("this points at `{name}`, which the step does not show"));
            }
        }
    }
}

fn unexpected_argument(block: &str) -> String {
    let variants = VARIANTS.iter().filter(|(name, _)| *name == block);
    match &Vec::from_iter(variants.map(|(_, word)| format!("`{word}`")))[..] {
        [] => format!("nothing may follow `{block}` on its line"),
        words => format!("only {} may follow `{block}` on its line", words.join(" or ")),
    }
}

/// If the line begins an answer, returns whether it is the right one, and its text.
fn parse_checkbox(line: &str) -> Option<(bool, &str)> {
    let (mark, text) = line.strip_prefix(['-', '*'])?.strip_prefix(" [")?.split_once("] ")?;
    matches!(mark, " " | "x" | "X").then_some((mark != " ", text.trim()))
}
