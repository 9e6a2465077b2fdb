- id: smemlint
  name: smemlint
  description: Find misuse of CUDA shared memory, with the smemlint that is on PATH
  entry: smemlint --allow-empty
  language: system
  files: \.(cu|cuh)$
  require_serial: true
