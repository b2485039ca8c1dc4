"""Mail in bulk, in and out: imports and their removal, uploads, the samples, and exports."""
