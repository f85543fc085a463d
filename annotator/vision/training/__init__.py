"""Training engines: slim from scratch or further, and FAN's last hourglass. These modules import torch."""
