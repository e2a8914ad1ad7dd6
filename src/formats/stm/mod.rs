//! PyPy STM logs.
