"""The obligation map, the conformance vectors, and the tools that measure the verifier against them."""
