//! Names for the numbers that a build prints, and the families of its instructions.

pub mod checkout;
pub mod families;
pub mod kinds;
pub mod numbers;
