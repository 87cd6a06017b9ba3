"""Rapport: a robot you can talk to."""
