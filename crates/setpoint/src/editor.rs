//! Support for editing manifests: the draft that `kubectl edit` waits on, and hints about errors.

use setpoint_cluster::Actor;
use setpoint_kubectl as kubectl;

use crate::Run;
use crate::state::RunInput;

/// Plain advice on one line of a manifest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// The line number, counted from 1.
    pub line: u32,
    /// The advice. Names of fields are in `backticks`.
    pub text: String,
}

/// The document that `kubectl edit` has opened for editing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Draft {
    /// The object being edited, such as `deployment/web`.
    pub subject: String,
    /// The YAML to edit, with kubectl's comments at the top.
    pub text: String,
    /// Why the previous attempt was refused, in Kubernetes' words.
    pub refusal: Option<String>,
    /// Hints on the lines of `text` that caused the error.
    pub hints: Vec<Hint>,
}

impl Draft {
    pub(crate) fn of(draft: &kubectl::EditBuffer) -> Draft {
        let kubectl::EditBuffer { subject, text, error: refusal, hints } = draft.clone();
        Draft { subject, text, refusal, hints: sorted_by_line(hints) }
    }
}

fn sorted_by_line(hints: Vec<kubectl::ManifestHint>) -> Vec<Hint> {
    let mut ordered: Vec<Hint> = Vec::new();
    for kubectl::ManifestHint { line, text } in hints {
        ordered.insert(ordered.partition_point(|hint| hint.line <= line), Hint { line, text });
    }
    ordered
}

impl Run {
    /// The draft that a blocked `kubectl edit` is waiting on, if any.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// run.execute("kubectl create deployment web --image=nginx");
    /// run.submit("kubectl edit deployment web", setpoint::Origin::Typed);
    /// let text = run.draft().unwrap().text.replace("replicas: 1", "replicas: 4");
    /// run.close_editor(Some(&text));
    /// assert_eq!(run.transcript().next_back().unwrap().stdout, "deployment.apps/web edited\n");
    /// ```
    pub fn draft(&self) -> Option<Draft> {
        self.state().draft().map(Draft::of)
    }

    /// Gives `kubectl edit` the saved text, or `None` to cancel. If the text is rejected, a new
    /// draft is opened.
    pub fn close_editor(&mut self, saved: Option<&str>) {
        if self.state().draft().is_some() {
            _ = self.apply(RunInput::CloseEditor { saved: saved.map(String::from) });
        }
    }

    /// The advice that `kubectl apply` would give on this text now. Nothing is changed.
    ///
    /// ```
    /// let hints = setpoint::Run::new(1).hints_on("apiVersion: v1\nkind: Deployment\n");
    /// assert_eq!((hints[0].line, &*hints[0].text), (1, "Deployment needs `apiVersion: apps/v1`."));
    /// ```
    #[doc(hidden)]
    pub fn hints_on(&self, manifest: &str) -> Vec<Hint> {
        let mut world = self.state().world.clone();
        let cause = world.cluster.begin_command(&Actor::You, "");
        let mut out = kubectl::KubectlOutput::default();
        let args = ["apply", "-f", "-"].map(String::from);
        kubectl::run(
            &args,
            &mut kubectl::KubectlContext {
                server: &mut world.cluster.client(&cause),
                config: &mut world.config,
                stdin: manifest,
                read_file: &|_, _| Ok(Vec::new()),
                out: &mut out,
            },
        );
        sorted_by_line(out.hints)
    }

    /// The name and text of each file that the run holds, in order of name.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.state().world.files.iter()
    }
}
