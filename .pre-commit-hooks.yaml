- id: smemlint
  name: smemlint
  description: Find misuse of CUDA shared memory, with the smemlint that is on PATH
  entry: smemlint --changed --allow-empty
  language: system
  files: \.(cu|cuh|hip|h|hh|hpp|hxx|inc|inl|cc|cpp|cxx|cuf|CUF|[fF]90)$
  require_serial: true
