"""Findings, written out for people and programs."""
