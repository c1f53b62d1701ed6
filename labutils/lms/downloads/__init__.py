"""What every download has in common: archives, limits, names and attempts."""
