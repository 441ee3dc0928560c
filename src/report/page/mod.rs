//! Reports as web pages.
