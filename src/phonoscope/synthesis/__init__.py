"""Speaking without torch: text to phrases in NumPy, and phrases to sound in ONNX Runtime."""
