"""From measured timings to a platform."""
