//! What `kubectl describe` says about each kind.
