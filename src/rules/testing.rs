//! A domain for tests.
