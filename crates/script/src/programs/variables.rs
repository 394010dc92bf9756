//! `export` and `unset`. No program reads the environment, so exporting is only assigning.

use super::{Failure, Invocation};
use crate::syntax::is_name;

pub(super) fn export(call: &mut Invocation) -> Result<u8, Failure> {
    if call.args.is_empty() {
        return Err(call.error("listing variables is not simulated"));
    }
    for arg in call.args {
        check_name(call, arg.split('=').next().unwrap_or(arg))?;
        if let Some((name, value)) = arg.split_once('=') {
            call.scope.set(name, value).map_err(|reason| call.error(&reason))?;
        }
    }
    Ok(0)
}

pub(super) fn unset(call: &mut Invocation) -> Result<u8, Failure> {
    for name in call.args {
        check_name(call, name)?;
        call.scope.unset(name);
    }
    Ok(0)
}

fn check_name(call: &Invocation, name: &str) -> Result<(), Failure> {
    if is_name(name) {
        Ok(())
    } else {
        Err(call.error(&format!("`{name}`: not a valid identifier")))
    }
}
