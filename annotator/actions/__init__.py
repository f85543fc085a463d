"""Every write: one transaction, its audit event, its jobs."""
