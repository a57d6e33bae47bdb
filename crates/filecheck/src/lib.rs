//! Internal to rllc: no stable interface.
