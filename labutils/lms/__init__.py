"""Downloads in, and gradebooks out."""
