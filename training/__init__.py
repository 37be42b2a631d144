"""Reproduce the bundled models and measure what they gain. See docs/training.md."""
