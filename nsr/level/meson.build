level_sources = files('automatic.c', 'floor.c', 'histogram.c', 'judge.c', 'level.c', 'meter.c',
  'offset.c', 'prober.c', 'replay.c', 'subtract.c', 'tracker.c')
level_libraries = []
