"""The lists of HLS and DASH streams. A saved list names the best quality only, and has an end."""
