"""What spec/vectors is made from: the refusal cases, their twins, and awkward honest bundles."""
