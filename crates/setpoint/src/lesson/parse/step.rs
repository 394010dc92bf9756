//! One step: its parts, and the blocks that direct it.

use super::Reader;
use super::outline::{Fence, Piece, Section, Setting};
use crate::goal::{Judge, suggestion};
use crate::interpreter::ENDING;
use crate::lesson::{Choice, File, Goal, Inquiry, Question, Stage, Step, Target};

const DIRECTIONS: [&str; 9] =
    ["setup", "run", "goal", "check", "solution", "file", "stage", "why", "trial"];
/// These are words after a known block, because Setpoints from before them refuse such a word. A
/// block with a name of its own they would show as code, and judge the step without it.
const VARIANTS: [(&str, &str); 3] =
    [("check", "before"), ("solution", "other"), ("solution", "cheat")];
const PARTS: [&str; 5] = ["Predict", "Recall", "Hint", "Explain", "Debrief"];

impl Reader {
    /// What stands before the first step is the beginning of that step.
    pub(super) fn preface(&mut self, pieces: Vec<Piece>, stage: Stage) -> Step {
        let mut step = Step { stage, ..Step::default() };
        for piece in pieces {
            match piece {
                Piece::Fence(fence) if ["setup", "file"].contains(&fence.name.as_str()) => {
                    self.direct(&fence, &mut step);
                }
                Piece::Line(_, text) if text.trim().is_empty() => {}
                Piece::Line(line, _) | Piece::Fence(Fence { line, .. }) => {
                    let rule =
                        "only `setup` and `file` blocks may stand before the first `## step`";
                    self.complain(line, rule);
                    break;
                }
            }
        }
        step
    }

    pub(super) fn step(&mut self, section: Section, mut step: Step) -> Step {
        (step.line, step.title) = (section.line, section.title);
        let shown = self.follow_directions(section.pieces, &mut step);
        step.text = self.blocks(shown);
        for Section { line, title, pieces, .. } in section.parts {
            let shown = self.follow_directions(pieces, &mut step);
            match title.as_str() {
                "Predict" | "Recall" if step.question.is_some() => {
                    self.complain(line, "a step has one question at most; begin another with `##`");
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
                    self.complain(line, format!("a step has no part `{title}`. {advice}"));
                }
            }
        }
        step.links = std::mem::take(&mut self.links);
        self.check_whole(&step);
        self.check_trial(&step);
        step
    }

    /// Takes the blocks that are not for showing, and gives the rest.
    fn follow_directions(&mut self, mut pieces: Vec<Piece>, step: &mut Step) -> Vec<Piece> {
        for piece in &mut pieces {
            let Piece::Fence(fence) = piece else { continue };
            if DIRECTIONS.contains(&fence.name.as_str()) {
                self.direct(fence, step);
                *piece = Piece::Line(fence.line, String::new());
            } else if let Some(meant) = setpoint_script::closest(&fence.name, &DIRECTIONS) {
                let message =
                    format!("there is no block `{}`. Did you mean `{meant}`?", fence.name);
                self.complain(fence.line, message);
            }
        }
        pieces
    }

    fn direct(&mut self, fence: &Fence, step: &mut Step) {
        let Fence { line, name, argument, text } = fence;
        match name.as_str() {
            "file" if argument.is_empty() => {
                self.complain(*line, "write the file's name after `file`")
            }
            "file" => {
                step.files.push(File { name: argument.clone(), text: text.clone() });
                self.files.extend(step.files.last().cloned());
            }
            "trial" => self.trial(fence, step),
            "solution" if argument.ends_with(ENDING) => self.solution_of_trial(fence, step),
            _ if !argument.is_empty() && !VARIANTS.contains(&(name, argument)) => {
                self.complain(*line, stray_argument(name));
            }
            _ if text.trim().is_empty() => {
                self.complain(*line, format!("this `{name}` block is empty"))
            }
            "setup" => step.setups.push(self.script(fence)),
            "solution" if argument == "other" => step.other_solutions.push(self.script(fence)),
            "solution" if argument == "cheat" => step.cheats.push(self.script(fence)),
            "check" if argument == "before" => step.premises.extend(self.premises(fence)),
            "run" | "solution" => {
                let place = if name == "run" { &mut step.experiment } else { &mut step.solution };
                if place.replace(self.script(fence)).is_some() {
                    self.complain(*line, format!("a step has one `{name}` block at most"));
                }
            }
            "goal" => step.goals.extend(self.goals(fence)),
            "check" => step.checks.extend(self.goals(fence)),
            "stage" => {
                for (line, text) in fence.lines() {
                    let setting = Setting::parse(line, text).map_err(|error| error.message);
                    self.accept(line, setting.and_then(|it| step.stage.set(&it.key, &it.value)));
                }
            }
            _ => {
                let inquiries =
                    fence.lines().map(|(line, text)| (line, Inquiry::parse(line, text.trim())));
                step.inquiries.extend(inquiries.filter_map(|(line, it)| self.accept(line, it)));
            }
        }
    }

    pub(super) fn goals(&mut self, fence: &Fence) -> Vec<Goal> {
        let is_unseen = fence.name == "check" && fence.argument.is_empty();
        let (mut goals, mut words) = (Vec::<Goal>::new(), None);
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
                    self.complain(line, "say this goal in plain words, on a line `# …` above it");
                }
                let description = self.inlines(start, description.trim());
                goals.push(Goal { line, description, source: text.trim().into() });
            }
        }
        if let Some((line, _)) = words {
            self.complain(line, "no goal follows these words");
        }
        for goal in &goals {
            self.accept(goal.line, Judge::parse(&goal.source, "default"));
        }
        goals
    }

    fn premises(&mut self, fence: &Fence) -> Vec<Goal> {
        let premises = self.goals(fence);
        for premise in &premises {
            if premise.judge().is_some_and(|judge| judge.needs_history() || judge.needs_copy()) {
                let rule =
                    "`check before` is about one instant, so it has no history and no `after`";
                self.complain(premise.line, rule);
            }
        }
        premises
    }

    fn question(&mut self, heading: u32, is_prediction: bool, pieces: Vec<Piece>) -> Question {
        // Each has its line, whether it is right, its text and its reply.
        let (mut asked, mut answers) = (Vec::new(), Vec::<(u32, bool, String, String)>::new());
        for piece in pieces {
            let (line, text) = match &piece {
                Piece::Line(line, text) => (*line, text.trim()),
                Piece::Fence(fence) => (fence.line, "```"),
            };
            let is_indented =
                matches!(&piece, Piece::Line(_, text) if text.starts_with([' ', '\t']));
            match (ticked(text), answers.last_mut()) {
                (Some((is_right, text)), _) => {
                    answers.push((line, is_right, text.into(), String::new()))
                }
                (None, None) => asked.push(piece),
                _ if text.is_empty() => {}
                (None, Some((_, _, answer, reply))) => match text.strip_prefix('>') {
                    Some(text) => reply.extend(["\n", text.trim()]),
                    None if is_indented && reply.is_empty() => answer.extend(["\n", text]),
                    None if is_indented => reply.extend(["\n", text]),
                    None => {
                        self.complain(line, "text after the answers belongs under `### Explain`")
                    }
                },
            }
        }
        if answers.len() < 2 || answers.iter().filter(|answer| answer.1).count() != 1 {
            let rule = "a question needs one right answer, `- [x] …`, and a wrong one, `- [ ] …`";
            self.complain(heading, rule);
        }
        let text = self.blocks(asked);
        let choice = |(line, is_right, text, reply): (u32, bool, String, String)| {
            if !is_right && reply.trim().is_empty() {
                self.complain(line, "a wrong answer needs a reply, on a line `  > …` below it");
            }
            Choice {
                text: self.inlines(line, &text),
                is_right,
                reply: self.inlines(line + 1, reply.trim()),
            }
        };
        Question { is_prediction, text, choices: answers.into_iter().map(choice).collect() }
    }

    fn check_whole(&mut self, step: &Step) {
        if step.predicts() && step.checks.is_empty() {
            let rule =
                "a prediction needs a `check` block, to prove that its answer is what happens";
            self.complain(step.line, rule);
        }
        if let Some(solution) = step.solution.as_ref().filter(|_| step.goals.is_empty()) {
            self.complain(solution.line, "this solution has no `goal` block to meet");
        }
        if step.solution.is_none() {
            for script in step.other_solutions.iter().chain(&step.cheats) {
                self.complain(script.line, "this block needs a plain `solution` block in its step");
            }
        }
        let Stage { panels, controls, .. } = &step.stage;
        for (line, target) in &step.links {
            let (name, shown) = match target {
                Target::Panel(name) => (name.as_str(), panels),
                Target::Control(name) => (name.as_str(), controls),
                Target::Rung(_) => ("ladder", panels),
                Target::Objects(_) | Target::Part(_) => ("stage", panels),
                Target::Web(_) | Target::Term(_) | Target::Lesson(_) => continue,
            };
            if !shown.iter().any(|it| it == name) {
                self.complain(
                    *line,
                    format!("this points at `{name}`, which the step does not show"),
                );
            }
        }
    }
}

fn stray_argument(block: &str) -> String {
    let variants = VARIANTS.iter().filter(|(name, _)| *name == block);
    match &Vec::from_iter(variants.map(|(_, word)| format!("`{word}`")))[..] {
        [] => format!("nothing may follow `{block}` on its line"),
        words => format!("only {} may follow `{block}` on its line", words.join(" or ")),
    }
}

/// If the line begins an answer: whether that is the right one, and its text.
fn ticked(line: &str) -> Option<(bool, &str)> {
    let (mark, text) = line.strip_prefix(['-', '*'])?.strip_prefix(" [")?.split_once("] ")?;
    matches!(mark, " " | "x" | "X").then_some((mark != " ", text.trim()))
}
