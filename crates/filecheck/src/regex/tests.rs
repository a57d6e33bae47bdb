//! Compares the engine with a plain definition of POSIX matching.
