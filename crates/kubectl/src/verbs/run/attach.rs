//! `kubectl run --attach` and `-i`, which stream the new pod's output.

use std::time::Duration;

use setpoint_api::{DeleteOptions, Key, Object, Request, Time};

use crate::call::VerbCall;
use crate::error::{Result, bail};
use crate::verbs::logs::LogCursor;

const POD_RUNNING_TIMEOUT: Duration = Duration::from_secs(60);

/// Prints a new pod's output until its container ends, and then deletes it under `--rm`.
pub fn attach(call: &mut VerbCall, pod: &Object) -> Result {
    await_start(call, pod.key(), call.now() + POD_RUNNING_TIMEOUT)
}

fn await_start(call: &mut VerbCall, key: &Key, deadline: Time) -> Result {
    let pod = call.send(Request::get(key.clone()))?;
    match LogCursor::open(call, &pod, pod["spec"]["containers"][0]["name"].str()) {
        Ok((cursor, log)) if log.run > 0 => return stream(call, cursor),
        _ if call.now() < deadline => {
            let key = key.clone();
            call.pause(Some(deadline), move |call| await_start(call, &key, deadline));
        }
        _ => {
            remove(call, key)?;
            bail!("timed out waiting for the condition");
        }
    }
    Ok(())
}

fn stream(call: &mut VerbCall, mut cursor: LogCursor) -> Result {
    if cursor.advance(call) {
        call.pause(None, move |call| stream(call, cursor.clone()));
        return Ok(());
    }
    let pod = &cursor.pod;
    remove(call, pod.key())?;
    if let Some(code @ 1..) = cursor.exit_code.filter(|_| pod["spec"]["restartPolicy"] == "Never") {
        let message = format!("pod {}/{} terminated (Error)", pod.namespace(), pod.name());
        call.eprintln(&message);
        call.exit_with(code.try_into().unwrap_or(1));
    }
    Ok(())
}

fn remove(call: &mut VerbCall, key: &Key) -> Result {
    if !call.line().is_on("rm") || call.find(key)?.is_none() {
        return Ok(());
    }
    // Its container has ended, so there is nothing to wait for, and the name is free at once.
    let options = DeleteOptions { grace_seconds: Some(0), ..DeleteOptions::default() };
    call.send(Request::delete(key.clone(), options))?;
    if !call.line().is_on("quiet") {
        call.println(&format!("pod {:?} deleted from {} namespace", key.name, key.namespace));
    }
    Ok(())
}
