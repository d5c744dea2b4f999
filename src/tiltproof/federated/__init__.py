"""Several sites make one profile, and no picture leaves a site."""

import os

# Flower reads these as it loads.
os.environ["FLWR_TELEMETRY_ENABLED"] = "0"
os.environ["FLWR_DISABLE_UPDATE_CHECK"] = "1"
os.environ.setdefault("FLWR_LOG_LEVEL", "CRITICAL")
