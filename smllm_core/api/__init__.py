"""What the package exports."""
