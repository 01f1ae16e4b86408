//! The next request after a reply that was cut or invalid.
