"""Fine-tuned engines."""
