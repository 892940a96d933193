"""Drawing the charts that `analysis.charts` describes, with pyqtgraph."""
