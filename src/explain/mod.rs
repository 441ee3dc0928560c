//! Explanations of rules and executions.
