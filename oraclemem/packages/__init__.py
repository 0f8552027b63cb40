"""Ways to build a package."""
