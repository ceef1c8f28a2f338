"""Speed and memory, measured beside wget, wget2 and HTTrack. Run it with scripts/benchmark."""
