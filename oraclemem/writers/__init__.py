"""Rules that choose what a store keeps."""
