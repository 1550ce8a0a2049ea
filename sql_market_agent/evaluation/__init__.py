"""Scoring a model on a file of questions, so that it can be chosen on evidence."""
