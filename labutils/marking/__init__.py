"""The page on which people mark one question at a time."""
