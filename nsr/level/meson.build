level_sources = files('level.c', 'meter.c', 'replay.c', 'tracker.c')
level_libraries = []
