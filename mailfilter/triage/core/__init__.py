"""What every use case stands on: refusals, locks, batches, rate limits, the queue and long jobs."""
