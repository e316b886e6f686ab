# `sprag config` shows every setting.
version: 1
test: "true"
approval: person
layout: stable
ids: sequential
paths:
  tests:
    - tests
    - test
    - "__tests__"
    - spec
    - testdata
    - test_*.*
    - "*_test.*"
    - "*.test.*"
    - "*.spec.*"
    - test.*
    - tests.*
