"""The archive as a static site that can be deployed: `exporting.export_site`."""
