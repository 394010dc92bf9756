//! `kubectl create token`

use setpoint_api::kinds::SERVICE_ACCOUNT;
use setpoint_api::{Key, Request, token};

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::{Flag, FlagType};
use crate::generator::name;

const MIN_DURATION_SECONDS: i64 = 600;

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "Ask for a token of a ServiceAccount",
    examples: &["builder"],
    flags: &[&[Flag::new("duration", FlagType::Duration, "How long it is to last")]],
    flags_not_simulated: &[
        "--audience",
        "--bound-object-kind",
        "--bound-object-name",
        "--bound-object-uid",
        "--output",
        "-o",
    ],
    verb: Some(create_token),
    ..KubectlCommand::named("token")
};

fn create_token(call: &mut VerbCall) -> Result {
    let line = call.line();
    let key = Key::new(SERVICE_ACCOUNT, &call.namespace(), name(&line)?);
    if let Err(error) = call.send(Request::get(key.clone())) {
        bail!("failed to create token: {error}");
    }
    match line.millis("duration").unwrap_or(0) / 1000 {
        ..=-1 => bail!("--duration must be greater than or equal to 0"),
        seconds @ 1..MIN_DURATION_SECONDS => bail!(
            "failed to create token: TokenRequest.authentication.k8s.io \"\" is invalid: \
             spec.expirationSeconds: Invalid value: {seconds}: may not specify a duration less \
             than 10 minutes"
        ),
        _ => call.println(&token::fake(&key.namespace, &key.name)),
    }
    call.notice("Tokens are not simulated: this one is fake, and nothing here asks for it.");
    Ok(())
}
