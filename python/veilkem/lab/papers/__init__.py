"""Our measurements beside the papers' tables and figures, for `veilkem papers`."""
