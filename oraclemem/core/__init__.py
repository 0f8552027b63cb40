"""The data model, its files and the one scoring path."""
