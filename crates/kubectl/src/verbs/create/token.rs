//! `kubectl create token`

use setpoint_api::kinds::SERVICE_ACCOUNT;
use setpoint_api::{Key, Request, token};

use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::{Flag, Takes};
use crate::generator::name;

const LEAST_SECONDS: i64 = 600;

pub const COMMAND: Command = Command {
    summary: "Ask for a token of a ServiceAccount",
    examples: &["builder"],
    flags: &[&[Flag::new("duration", Takes::Duration, "How long it is to last")]],
    flags_not_simulated: "--audience --bound-object-kind --bound-object-name --bound-object-uid --output -o",
    verb: Some(create_token),
    ..Command::named("token")
};

fn create_token(call: &mut Call) -> Result {
    let line = call.line();
    let key = Key::new(SERVICE_ACCOUNT, &call.namespace(), name(&line)?);
    if let Err(refusal) = call.send(Request::Get(key.clone())) {
        bail!("failed to create token: {refusal}");
    }
    match line.millis("duration").unwrap_or(0) / 1000 {
        ..=-1 => bail!("--duration must be greater than or equal to 0"),
        seconds @ 1..LEAST_SECONDS => bail!(
            "failed to create token: TokenRequest.authentication.k8s.io \"\" is invalid: \
             spec.expirationSeconds: Invalid value: {seconds}: may not specify a duration less \
             than 10 minutes"
        ),
        _ => call.say(&token::fake(&key.namespace, &key.name)),
    }
    call.notice("Tokens are not simulated: this one is fake, and nothing here asks for it.");
    Ok(())
}
