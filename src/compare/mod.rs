//! Does AFTER refine BEFORE?
