//! Runs a real control plane, with all its files in a temporary folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};
use serde_json::json;
use tempfile::TempDir;

use crate::api;
use crate::process::output_of;

const SERVER_PORT: u16 = 6443;
/// The admin's bearer token. It need not be secret, as nothing outside the private network can
/// reach the server.
const TOKEN: &str = "recorder";
const CONTROLLER_MANAGER: &str = "kube-controller-manager";
const LOG_LINES_SHOWN: usize = 8;

/// Flags that kube-scheduler and kube-controller-manager share.
const COMPONENT_FLAGS: &str = "--kubeconfig=components.json --leader-elect=false --secure-port=0";

pub struct ControlPlane {
    running: Vec<(&'static str, Child)>,
    home: TempDir,
}

impl ControlPlane {
    /// Starts etcd and the API server, and does not wait for them.
    pub fn start() -> Result<ControlPlane> {
        let home = TempDir::with_prefix("setpoint-record-")?;
        let mut plane = ControlPlane { running: Vec::new(), home };
        plane.write_credentials()?;
        plane.spawn("etcd", "--data-dir=etcd --unsafe-no-fsync")?;
        let flags = format!(
            "--etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 \
             --advertise-address=127.0.0.1 --secure-port={SERVER_PORT} \
             --tls-cert-file=server.crt --tls-private-key-file=server.key \
             --token-auth-file=tokens.csv --endpoint-reconciler-type=none \
             --service-cluster-ip-range=10.96.0.0/16 \
             --service-account-issuer=https://kubernetes.default.svc \
             --service-account-key-file=server.key --service-account-signing-key-file=server.key"
        );
        plane.spawn("kube-apiserver", &flags)?;
        // With a proxy, the recorder's own API client needs no TLS library.
        let flags = format!("proxy --kubeconfig=components.json --port={}", api::PROXY_PORT);
        plane.spawn("kubectl", &flags)?;
        Ok(plane)
    }

    pub fn start_scheduler(&mut self) -> Result<()> {
        self.spawn("kube-scheduler", COMPONENT_FLAGS)
    }

    pub fn start_manager(&mut self) -> Result<()> {
        if self.running.iter().any(|(name, _)| *name == CONTROLLER_MANAGER) {
            return Ok(());
        }
        let flags = format!(
            "{COMPONENT_FLAGS} --root-ca-file=server.crt --service-account-private-key-file=server.key \
             --flex-volume-plugin-dir=plugins"
        );
        self.spawn(CONTROLLER_MANAGER, &flags)
    }

    pub fn stop_manager(&mut self) {
        self.running.extract_if(.., |(name, _)| *name == CONTROLLER_MANAGER).for_each(stop);
    }

    /// Fails, with the end of its log, if any program has exited.
    pub fn check_running(&mut self) -> Result<()> {
        for (name, child) in &mut self.running {
            if let Some(status) = child.try_wait()? {
                let log = fs::read_to_string(log_path(self.home.path(), name))?;
                let lines = Vec::from_iter(log.lines());
                let tail = &lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..];
                bail!("{name} stopped ({status}):\n{}", tail.join("\n"));
            }
        }
        Ok(())
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Builds a command whose `HOME` and `KUBECONFIG` lead only to this cluster.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.home()).stdin(Stdio::null());
        command.env("HOME", self.home()).env("KUBECONFIG", self.home().join("user.json"));
        command.env("LC_ALL", "C").env("TZ", "UTC");
        command
    }

    fn spawn(&mut self, program: &'static str, flags: &str) -> Result<()> {
        let log = File::create(log_path(self.home(), program))?;
        let mut command = self.command(program);
        command.args(flags.split(' ')).stdout(log.try_clone()?).stderr(log);
        let child = command.spawn().with_context(|| format!("could not start `{program}`"))?;
        self.running.push((program, child));
        Ok(())
    }

    /// Writes a self-signed certificate, the token file and the kubeconfigs into the temporary
    /// folder. kubectl trusts only this certificate.
    fn write_credentials(&self) -> Result<()> {
        let request = "req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.crt \
            -subj /CN=setpoint -addext subjectAltName=IP:127.0.0.1";
        output_of(self.command("openssl").args(request.split(' ')))?;
        fs::write(self.home().join("tokens.csv"), format!("{TOKEN},admin,admin,system:masters"))?;
        let server = format!("https://127.0.0.1:{SERVER_PORT}");
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "setpoint",
            "contexts": [{ "name": "setpoint", "context": { "cluster": "setpoint", "user": "admin" } }],
            "clusters": [{
                "name": "setpoint",
                "cluster": { "server": server, "certificate-authority": "server.crt" },
            }],
            "users": [{ "name": "admin", "user": { "token": TOKEN } }],
        });
        // Scenarios get a kubeconfig of their own, since they may change it, as with `kubectl
        // config set-context`.
        for name in ["components.json", "user.json"] {
            fs::write(self.home().join(name), config.to_string())?;
        }
        Ok(())
    }
}

impl Drop for ControlPlane {
    /// Stops the programs before the folder is removed, so that none writes to it afterwards.
    fn drop(&mut self) {
        self.running.drain(..).for_each(stop);
    }
}

fn stop((_, mut child): (&str, Child)) {
    _ = child.kill();
    _ = child.wait();
}

fn log_path(home: &Path, program: &str) -> PathBuf {
    home.join(format!("{program}.log"))
}
