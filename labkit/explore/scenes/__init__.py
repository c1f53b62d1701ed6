"""One module for each explorer, named after it and defining `Scene`."""
