"""Importing, viewing and preparing data."""
