//! The columns that `kubectl get` prints, which the API server computes.
