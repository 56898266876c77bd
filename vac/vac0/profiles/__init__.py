"""One module for each profile, and for each part of the drift board."""
