"""OpenTelemetry requests to spans, and spans to events."""
