//! The intrinsics that need memory or control. The others are rules on values.

pub mod address_lanes;
pub mod assume;
pub mod effects;
pub mod masked;
