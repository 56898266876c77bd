"""Hostile input, verified in a child process under a cap on memory and CPU time."""
