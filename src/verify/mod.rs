//! Well-formedness checks.
