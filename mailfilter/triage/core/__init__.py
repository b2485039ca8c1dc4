"""What every use case stands on: refusals, locks, batches, turns, the queue, and the lease of a long job."""
