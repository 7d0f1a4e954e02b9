# Start-up alone. Its time is taken off every other workload.
log 0
