//! From a cut or invalid reply to the request that gets the rest.
