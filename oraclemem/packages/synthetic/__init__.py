"""Seeded synthetic packages. `distributions.generate` draws one."""
