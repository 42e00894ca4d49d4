"""Camera-ready tables and honest evaluation reports from ML result files."""
