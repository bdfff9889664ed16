"""A machine's checks file: gates, scenarios and coverage."""
