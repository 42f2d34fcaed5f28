"""Logistic regression on clinical cohorts, explained as likelihood ratios."""
