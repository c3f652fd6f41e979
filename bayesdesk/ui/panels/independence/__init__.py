"""d-separation and the moral graph on the canvas."""
