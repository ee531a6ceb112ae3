- id: harnessc-check
  name: harnessc check
  description: Run every check of a build on the pack, and write nothing.
  entry: harnessc check
  language: python
  pass_filenames: false
  always_run: true # A deleted file can break a link, and pre-commit does not list deletions.
- id: harnessc-build-check
  name: harnessc build --check
  description: Fail if the committed bundles differ from what the pack gives.
  entry: harnessc build --check
  language: python
  pass_filenames: false
  always_run: true
