"""What every grade file has in common: rows, columns and numbers."""
