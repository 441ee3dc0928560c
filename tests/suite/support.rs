//! What the support table promises.
