//! Reads `pystats.h`, and writes a printer for it.
