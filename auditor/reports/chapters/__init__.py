"""The chapters of a report that are not about one point. They are built from layout parts only."""
