//! Curves and verdicts as HTML and SVG.
