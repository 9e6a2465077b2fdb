checks: ['-*', shared-race]
severities:
  warp-race: error
exclude: [vendor/, '**/*.gen.cu']
flags: [-Iinclude, -isystem, ../lib]
kernels:
  - name: sum
    block: [32, 4]
    dynamic-bytes: 256
    templates: ["float, 128"]
    arguments: {n: -3}
