"""Keeping the translations of many files up to date: only what has changed is translated, and no edit is lost."""
