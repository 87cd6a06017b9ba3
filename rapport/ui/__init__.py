"""The ways in which people reach Rapport."""
