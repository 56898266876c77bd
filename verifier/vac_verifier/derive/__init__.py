"""Typed columns to tables and the ledger."""
