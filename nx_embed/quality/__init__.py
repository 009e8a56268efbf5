"""Scores for any position dict."""
