//! The token controller fills in the ServiceAccount token Secrets that users create, and deletes
//! those whose account is gone.
//!
//! Models pkg/controller/serviceaccount/tokens_controller.go. It never creates a Secret. It does
//! not handle a pod's projected token either, which the kubelet fetches.

use setpoint_api::kinds::{SECRET, SERVICE_ACCOUNT};
use setpoint_api::store::Change;
use setpoint_api::token::{self, ACCOUNT_NAME, ACCOUNT_UID, ROOT_CERTIFICATE, SECRET_TYPE};
use setpoint_api::typed::Secret;
use setpoint_api::{DeleteOptions, Key, Object, Request, base64};

use crate::runtime::{ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use crate::words::named;

#[derive(Clone)]
pub struct TokenController;

impl Controller for TokenController {
    fn config(&self) -> ControllerConfig {
        ControllerConfig::new(
            "serviceaccount-token",
            "Token controller",
            &[SECRET, SERVICE_ACCOUNT],
        )
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        if token_account(object).is_some() {
            handler.enqueue(object.key());
        } else if object.kind() == SERVICE_ACCOUNT && change.after().is_none() {
            for secret in handler.cache().in_namespace(SECRET, object.namespace()) {
                if token_account(secret).as_ref() == Some(object.key()) {
                    handler.enqueue(secret.key());
                }
            }
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let secret = reconcile.cache().get(key).filter(|secret| !secret.is_deleting());
        let Some((secret, account)) = secret.zip(secret.and_then(token_account)) else {
            reconcile.observe("The Secret is gone, or going");
            return Ok(());
        };
        reconcile.observe(format_args!("The Secret asks for a token of {}", named(&account)));
        let Some(account) = find_account(reconcile, secret, &account)? else {
            reconcile.compare(
                "That account does not exist, or is a namesake of the one that it was for",
            );
            let options = DeleteOptions { uid: Some(secret.uid().clone()), ..Default::default() };
            let deletion = ApiCall::from(Request::delete(key.clone(), options));
            return reconcile
                .require_unless_gone([deletion.because("its ServiceAccount does not exist")]);
        };

        let mut filled = Secret::of(secret).to_manifest();
        let token = token::fake(&key.namespace, account.name());
        for (name, text) in [("namespace", &*key.namespace), ("token", &token)] {
            if filled.data()[name].str().is_empty() {
                filled.data_mut().set(name, base64::encode(text.as_bytes()));
            }
        }
        filled.data_mut().set("ca.crt", base64::encode(ROOT_CERTIFICATE.as_bytes()));
        if *filled == **secret {
            reconcile.compare("It has its token, its namespace and the cluster's certificate");
            return Ok(());
        }
        reconcile.compare("It lacks its token, its namespace or the cluster's certificate");
        filled.metadata_mut().annotations_mut().set(ACCOUNT_UID, account.uid());
        let call = ApiCall::new("Fill in", Request::update(filled.into()));
        reconcile.require_unless_gone([call.because("it asks for a token that never expires")])
    }
}

/// Returns the key of the ServiceAccount that a token Secret names.
pub fn token_account(secret: &Object) -> Option<Key> {
    let is_token = secret.kind() == SECRET && Secret::of(secret).type_() == SECRET_TYPE;
    let name = secret.annotation(ACCOUNT_NAME).filter(|_| is_token)?;
    Some(secret.key().sibling(SERVICE_ACCOUNT, name))
}

/// Finds the Secret's ServiceAccount. If the cache lacks it, it may just be new, so the API server
/// is asked too.
fn find_account(
    reconcile: &mut Reconcile,
    secret: &Object,
    key: &Key,
) -> Result<Option<Object>, Halt> {
    let has_matching_uid = |account: &&Object| {
        secret.annotation(ACCOUNT_UID).is_none_or(|uid| uid.is_empty() || uid == account.uid())
    };
    if let Some(account) = reconcile.cache().get(key).filter(has_matching_uid) {
        return Ok(Some(account.clone()));
    }
    Ok(reconcile.get_unless_gone(key)?.filter(has_matching_uid).cloned())
}
