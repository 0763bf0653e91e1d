"""The exported model at work: unknown sounds, the guard, unusual windows, plain words and streams."""
