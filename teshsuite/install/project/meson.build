project('user', 'c')
executable('size', 'size.c', dependencies: dependency('mpi', language: 'c', method: 'config-tool'))
